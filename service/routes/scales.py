"""Thresholds and gates, between a file's units and the scale on which a job works."""

from flask import jsonify
from flask.typing import ResponseReturnValue

from service.contract import Blueprint
from service.schemas.scales import EXAMPLE, ConversionRequestSchema, ConversionSchema
from worker.problems import Document
from worker.transforms import forward, inverse

blueprint = Blueprint("Scales", __name__, url_prefix="/v1/scales", description="Transformed units.")


@blueprint.operation("POST", "/convert", refuses=(400, 413, 415, 422))
@blueprint.arguments(ConversionRequestSchema, example=EXAMPLE)
@blueprint.response(200, ConversionSchema)
def convert_values(body: Document) -> ResponseReturnValue:
    """Convert thresholds or the limits of a gate to a transformed scale, or back

    It is answered at once. No job is made, and nothing is stored.
    """
    convert = inverse if body["inverse"] else forward
    return jsonify({"values": convert(body["transform"], body["values"])})
