"""The contract, and Swagger UI to read it with. Both work offline."""

from functools import cache

from flask import Blueprint, Response
from flask_swagger_ui import get_swaggerui_blueprint

from service.contract import Contract

# Swagger UI's page starts it with an inline script.
SWAGGER_POLICY = "default-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; frame-ancestors 'none'"


def create_blueprint(contract: Contract) -> Blueprint:
    blueprint = Blueprint("documentation", __name__)
    text = cache(contract.to_yaml)
    blueprint.add_url_rule("/openapi.yaml", "contract", lambda: Response(text(), mimetype="application/yaml"))

    options = {
        "app_name": "Parzen API",
        "layout": "BaseLayout",
        "validatorUrl": None,
        "oauth2RedirectUrl": "",
    }
    swagger = get_swaggerui_blueprint("/docs", "/openapi.yaml", config=options)
    swagger.after_request(_allow_swagger)
    blueprint.register_blueprint(swagger)
    return blueprint


def _allow_swagger(response: Response) -> Response:
    response.headers["Content-Security-Policy"] = SWAGGER_POLICY
    return response
