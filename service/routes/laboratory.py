"""The numbers behind /lab."""

from flask import jsonify
from flask.typing import ResponseReturnValue

from service import laboratory
from service.contract import Blueprint
from service.schemas.laboratory import FrameQuerySchema, FrameSchema
from worker.problems import Document

blueprint = Blueprint(
    "Laboratory", __name__, url_prefix="/v1/laboratory", description="Bias against variance, for teaching."
)


@blueprint.operation("GET", "", refuses=(422,))
@blueprint.arguments(FrameQuerySchema, location="query")
@blueprint.response(200, FrameSchema)
def get_frame(query: Document) -> ResponseReturnValue:
    """Estimate a known density from a small sample, and give the exact errors

    It is answered at once. No job is made, and nothing is stored.
    """
    return jsonify(laboratory.frame(**query))
