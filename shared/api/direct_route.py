"""Routes for which FastAPI's work on each call would be most of the cost."""

from fastapi.routing import APIRoute


class DirectRoute(APIRoute):
    """Its endpoint takes only the request and returns a response.

    FastAPI describes it, and the server hands it its calls ahead of all other routing.
    """
