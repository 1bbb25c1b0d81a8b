"""The OpenAPI document's schemas, from the same dataclasses that read and write the JSON."""

from collections.abc import Iterable
from typing import Any, get_args

from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaMode

from cardtable.api import shapes
from cardtable.games.game import Game
from cardtable.games.registry import GAMES
from cardtable.tables import requests
from cardtable.tables.access import Tokens
from cardtable.tables.answer_types import snapshot_type

Schema = dict[str, Any]

_SHORTCUT_MOVES = ("play", "color", "cancel")


def ref(name: str) -> Schema:
    return {"$ref": f"#/components/schemas/{name}"}


def all_schemas() -> dict[str, Schema]:
    games = list(GAMES.values())
    schemas = _answer_schemas(games) | _request_schemas(games)
    return dict(sorted(schemas.items()))


def _prefix(game: Game[Any]) -> str:
    return "".join(word.title() for word in game.title.replace("-", " ").split())


def _generate(models: Iterable[Any], mode: JsonSchemaMode, prefix: str = "") -> dict[str, Schema]:
    class Generator(GenerateJsonSchema):
        def normalize_name(self, name: str) -> str:
            """`Pile[UnoCard]` becomes `UnoPile`, and what a request holds ends in `Request`."""
            origin, generic, _ = name.partition("[")
            name = super().normalize_name(prefix + origin if generic else origin)
            return name if mode == "serialization" else name.removesuffix("Request") + "Request"

        def field_is_required(self, field: Any, total: bool) -> bool:
            if mode == "serialization":
                return field.get("serialization_exclude_if") is None
            return super().field_is_required(field, total)

        def field_title_should_be_set(self, schema: Any) -> bool:
            return False

        def dataclass_field_schema(self, schema: Any) -> Any:
            # A hidden card is always null, and openapi-fetch drops a field that can be nothing else.
            described = super().dataclass_field_schema(schema)
            return _or_null({"type": "string"}) if described == {"type": "null"} else described

        def default_schema(self, schema: Any) -> Any:
            # A preset may override a default, and generators take a field with one for required.
            return self.generate_inner(schema["schema"])

    inputs = [(index, mode, TypeAdapter(model)) for index, model in enumerate(models)]
    _, document = TypeAdapter.json_schemas(
        inputs, ref_template=ref("{model}")["$ref"], schema_generator=Generator
    )
    return {name: schema | {"title": name} for name, schema in document["$defs"].items()}


def _object(**properties: Schema) -> Schema:
    return {"type": "object", "properties": properties, "required": list(properties)}


def _or_null(*options: Schema) -> Schema:
    return {"anyOf": [*options, {"type": "null"}]}


def _answer_schemas(games: list[Game[Any]]) -> dict[str, Schema]:
    schemas = _generate(
        [shapes.PresetList, shapes.TableList, shapes.Health, shapes.Problem, Tokens], "serialization"
    )
    for game in games:
        schemas |= _generate([snapshot_type(game)], "serialization", _prefix(game))
    snapshots = {game.id: ref(f"{_prefix(game)}Snapshot") for game in games}
    mapping = {game_id: snapshot["$ref"] for game_id, snapshot in snapshots.items()}
    schemas["PresetInfo"]["properties"]["rules"] = {
        "anyOf": [ref(game.models.rules.__name__) for game in games]
    }
    # Generators take a schema that extends one with a discriminator for a further value of `game`.
    any_game: Schema = {"oneOf": list(snapshots.values())}
    return schemas | {
        "Snapshot": any_game | {"discriminator": {"propertyName": "game", "mapping": mapping}},
        "CreatedTable": {"allOf": [any_game, _object(tokens=_or_null(ref("Tokens")))]},
        "JoinedTable": {"allOf": [any_game, _object(token={"type": "string"})]},
        "Entry": {"anyOf": [ref(f"{_prefix(game)}Entry") for game in games]},
        "EntryPage": _object(
            entries={"type": "array", "items": ref("Entry")}, next=_or_null({"type": "integer"})
        ),
    }


def _request_schemas(games: list[Game[Any]]) -> dict[str, Schema]:
    moves = list(dict.fromkeys(kind for game in games for kind in get_args(game.models.move)))
    rules, positions = [game.models.rules for game in games], [game.models.position for game in games]
    bodies = [
        requests.CreateTableRequest,
        requests.JoinRequest,
        requests.SeatChangeRequest,
        requests.RewindRequest,
    ]
    schemas = _generate([*bodies, *moves, *rules, *positions], "validation")

    def refs(models: Iterable[type]) -> list[Schema]:
        return [ref(f"{model.__name__}Request") for model in models]

    shortcuts: dict[str, list[Schema]] = {move_type: [] for move_type in _SHORTCUT_MOVES}
    for kind in moves:
        schema = schemas[f"{kind.__name__}Request"]
        needed = [name for name in schema["required"] if name != "seat"]
        schema["required"] = ["type", *needed]
        if kind.type in shortcuts:
            properties = {name: value for name, value in schema["properties"].items() if name != "type"}
            shortcuts[kind.type].append({"type": "object", "properties": properties, "required": needed})

    create = schemas["CreateTableRequest"]["properties"]
    create["rules"], create["position"] = _or_null(*refs(rules)), _or_null(*refs(positions))
    create["moves"]["anyOf"][0]["items"] = ref("MoveRequest")
    shortcut_schemas = {f"{name.title()}Body": {"anyOf": options} for name, options in shortcuts.items()}
    return schemas | shortcut_schemas | {"MoveRequest": {"anyOf": refs(moves)}}
