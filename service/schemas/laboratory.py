"""A frame of the bandwidth laboratory: how it is asked for, and what it holds."""

from typing import get_args

from marshmallow import Schema, fields, validate

from kde_core.mixtures import WIDEST, MixtureName
from service.laboratory import DRAWS, ERRORS, Rule
from service.schemas.estimates import numbers
from service.schemas.fields import about, choice

BANDWIDTHS = validate.Range(1 / WIDEST, 20)


class FrameQuerySchema(Schema):
    mixture = choice(MixtureName, load_default="bimodal", metadata=about("The true density."))
    seed = fields.Integer(
        load_default=3500,
        validate=validate.Range(0, 2**32 - 1),
        metadata=about(f"With `mixture`, it fixes {DRAWS} draws."),
    )
    n = fields.Integer(
        load_default=120,
        validate=validate.Range(2, DRAWS),
        metadata=about("The sample is the first n of the draws."),
    )
    h = fields.Float(validate=BANDWIDTHS, metadata=about("The Gaussian kernel's standard deviation.", 0.3))
    rule = choice(Rule, load_default="silverman", metadata=about("What chooses h, unless that is given."))
    low = fields.Float(
        load_default=0.02, validate=BANDWIDTHS, metadata=about("Where `curves` start, unless h is lower.")
    )
    high = fields.Float(
        load_default=2.5, validate=BANDWIDTHS, metadata=about("Where `curves` end, unless h is higher.")
    )


class DensityCurveSchema(Schema):
    x = numbers("Rising, and closer together where the density has fine detail.", required=True)
    density = numbers("At each x.", required=True)


RulesSchema = Schema.from_dict({rule: fields.Float(required=True) for rule in get_args(Rule)}, name="Rules")
ErrorsSchema = Schema.from_dict(
    {name: fields.Float(required=True, allow_none=True) for name in ERRORS}, name="Errors"
)
ErrorCurvesSchema = Schema.from_dict(
    {"h": numbers("Evenly spaced in the logarithm.", required=True)}
    | {name: numbers("At each h.", required=True) for name in ERRORS},
    name="ErrorCurves",
)


class FrameSchema(Schema):
    h = fields.Float(required=True, metadata=about("As given, or as `rule` chose it.", 0.3))
    rules = fields.Nested(
        RulesSchema, required=True, metadata=about("The h of each selector, and the h of least MISE.")
    )
    sample = numbers("In the order drawn.", required=True)
    truth = fields.Nested(DensityCurveSchema, required=True)
    estimate = fields.Nested(DensityCurveSchema, required=True)
    errors = fields.Nested(
        ErrorsSchema, required=True, metadata=about("At h, as in a `mise` job. Null if not finite.")
    )
    curves = fields.Nested(ErrorCurvesSchema, required=True, metadata=about("The same errors against h."))
