"""`cardtable serve`: uvicorn, the socket, and the guards against slow and oversized heads."""
