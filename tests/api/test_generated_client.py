"""Both games, through the Python client that openapi-generator makes of the committed document."""

from importlib import import_module

from tests.support.generators import openapi_generator

SHORT_GAMES = 12  # A seed.


def test_a_generated_python_client_plays_both_games(http, tmp_path, monkeypatch):
    only_code = "apiTests=false,modelTests=false,apiDocs=false,modelDocs=false"
    openapi_generator(
        tmp_path, "generate", "-i", "openapi.json", "-g", "python", "--global-property", only_code
    )
    monkeypatch.syspath_prepend(tmp_path)
    made = import_module("openapi_client")

    def client(token=None):
        return made.ApiClient(made.Configuration(host=str(http.base_url), access_token=token))

    tables = made.TablesApi(client())
    assert {preset.actual_instance.game for preset in tables.list_presets().presets} == {"uno", "skipbo"}
    for preset, rules in (("uno", {"hand_size": 3}), ("skipbo", {"stock_size": 1})):
        body = {"preset": preset, "seats": 2, "seed": SHORT_GAMES, "rules": rules | {"target_score": 0}}
        table = tables.create_table(made.CreateTableRequest.from_dict(body)).actual_instance
        seats = {seat: client(token) for seat, token in table.tokens.seats.items()}
        while table.status != "finished":
            seat = seats[table.active]
            move = made.ReadingApi(seat).get_table(table.id).actual_instance.legal_moves[0]
            request = made.MoveRequest.from_dict(move.to_dict())
            table = made.PlayingApi(seat).make_move(table.id, request).actual_instance
        assert table.winner in seats
        entries = made.ReadingApi(client()).list_events(table.id, limit=1000).entries
        assert len(entries) == table.version + 1
