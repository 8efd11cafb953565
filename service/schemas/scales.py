"""A few values to be put on a transformed scale, or taken off it."""

from marshmallow import Schema, fields

from service.schemas.estimates import numbers
from service.schemas.fields import Flag, Items, Number, about
from service.schemas.preparation import TransformSchema

MOST_VALUES = 10_000
EXAMPLE = {"transform": {"kind": "arcsinh", "cofactor": 150}, "values": [2.5], "inverse": True}


class ConversionRequestSchema(Schema):
    transform = fields.Nested(TransformSchema, required=True)
    values = Items(Number(), MOST_VALUES, required=True)
    inverse = Flag(load_default=False, metadata=about("From the transformed scale to the file's units."))


class ConversionSchema(Schema):
    values = numbers("Null for a value that has no place on the other scale.", required=True)
