"""The `density` job."""

from marshmallow import Schema, fields, validate

from kde_core import Adaptive, estimate_density
from service.readers.limits import MAX_COLUMNS
from service.schemas import estimates as shared
from service.schemas.fields import SHARE, Either, Items, Number, about

SUMMARY = "Estimate a density"
EXAMPLE = {"x": [0.4, 0.6, 0.9, 3.1, 3.4], "bandwidth": 1.5, "grid": {"min": 0, "max": 4, "points": 5}}
EXAMPLE_RESULT = {
    "n": 5,
    "bandwidth": [1.5],
    "axes": [[0.0, 1.0, 2.0, 3.0, 4.0]],
    "density": [0.1552, 0.1883, 0.1802, 0.151, 0.1069],
}


MOST_LEVELS = 1_000


def _ends(**options: object) -> Items:
    return Items(Number(allow_none=True), 2, least=2, **options)


class AdaptiveSchema(Schema):
    """A bandwidth that varies: by the pilot density at each row, or out to each point's k-th neighbour."""

    kind = shared.word(Adaptive, "kind", required=True)
    k = shared.counting(metadata=about("For `balloon`: the number of neighbours.", 10))


class DensityRequest(shared.PointwiseRequestSchema):
    estimator = estimate_density

    x = shared.points("The data.")
    weights = shared.weights()
    kernel = shared.kernel(estimator)
    shape = shared.shape(estimator)
    bandwidth = shared.bandwidth(
        estimator,
        "A number, one for each axis, a covariance matrix, or a selector's name.",
        Items(Items(Number(), MAX_COLUMNS), MAX_COLUMNS),
    )
    bounds = Either(
        _ends(),
        Items(_ends(), MAX_COLUMNS),
        cure="Give [low, high], or such a pair for each axis. Either end may be null.",
        metadata=about("The support. The estimate is reflected at its ends, and 0 outside.", [0, None]),
    )
    adaptive = fields.Nested(
        AdaptiveSchema, metadata=about("A bandwidth that varies. Its `kind` is abramson or balloon.")
    )
    include = shared.include(estimator)
    quantiles = Items(
        Number(validate=validate.Range(0, 1)),
        MOST_LEVELS,
        metadata=about("In 1-D: the shares whose quantiles to find.", [0.5, 0.95]),
    )
    confidence = shared.confidence()
    prominence = Number(
        validate=validate.Range(0, 1),
        metadata=about("The least prominence of a peak, as a share of the tallest."),
    )
    search = _ends(metadata=about("Look for peaks only in this range.", [1, 5]))
    thresholds = Items(
        Number(),
        MOST_LEVELS,
        metadata=about("Cut the regions here, on the transformed scale, and not at the valleys.", [2.5]),
    )
    contour_shares = Items(
        Number(validate=SHARE), MOST_LEVELS, metadata=about("The probability that each contour encloses.")
    )


class ValleySchema(Schema):
    location = fields.Float(required=True)
    density = fields.Float(required=True)


class PeakSchema(ValleySchema):
    prominence = fields.Float(
        required=True, metadata=about("How far the density falls on the way to a higher peak.")
    )


class RegionSchema(Schema):
    """The rows between two thresholds."""

    low = fields.Float(required=True, allow_none=True)
    high = fields.Float(required=True, allow_none=True)
    count = fields.Integer(required=True)
    share = fields.Float(required=True)


class ContourSchema(Schema):
    share = fields.Float(required=True, metadata=about("The probability that it encloses."))
    level = fields.Float(required=True, allow_none=True, metadata=about("The density along it."))
    polygons = fields.List(
        fields.List(fields.List(fields.Float())),
        required=True,
        metadata=about("Closed. Outlines run anticlockwise, and holes clockwise."),
    )


class DensityResult(shared.PointwiseResultSchema):
    kind = shared.kind("density")
    density = shared.values("The estimate.", required=True)
    bandwidth = shared.numbers("One for each axis.")
    bandwidth_matrix = fields.List(fields.List(fields.Float()), metadata=about("If one was given."))
    mass_outside = fields.Float(allow_none=True, metadata=about("The probability that lies beyond the grid."))
    log_density = shared.values("Exact far into the tails; null where the density is exactly 0.")
    cdf = shared.values("The probability below the point.")
    quantiles = shared.numbers("In the order asked for.")
    band = fields.Nested(shared.BandSchema)
    peaks = fields.List(fields.Nested(PeakSchema))
    valleys = fields.List(fields.Nested(ValleySchema))
    regions = fields.List(fields.Nested(RegionSchema))
    contours = fields.List(fields.Nested(ContourSchema))


Request, Result = DensityRequest, DensityResult
