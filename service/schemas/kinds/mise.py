"""The `mise` job."""

from marshmallow import Schema, fields, validate

from kde_core import mixture_error
from kde_core.mixtures import MAX_COMPONENTS
from service.schemas import estimates as shared
from service.schemas.fields import Either, Items, Number, about

SUMMARY = "Compute a Gaussian estimate's exact errors on a normal mixture"
EXAMPLE = {"mixture": "bimodal", "n": 120, "candidates": [0.2, 0.4]}
EXAMPLE_RESULT = {
    "n": 120,
    "candidates": [0.2, 0.4],
    "bias2": [0.0002405, 0.002577],
    "variance": [0.009851, 0.004076],
    "mise": [0.01009, 0.006653],
    "bandwidth": [0.3669],
}


class MixtureSchema(Schema):
    weights = Items(
        Number(validate=validate.Range(min=0)),
        MAX_COMPONENTS,
        required=True,
        metadata=about("Relative.", [3, 7]),
    )
    means = Items(Number(), MAX_COMPONENTS, required=True, metadata=about("One for each weight.", [0, 2]))
    sds = Items(
        shared.positive(), MAX_COMPONENTS, required=True, metadata=about("One for each weight.", [1, 0.5])
    )


class MiseRequest(shared.RequestSchema):
    estimator = mixture_error

    mixture = Either(
        shared.word(estimator, "mixture"),
        fields.Nested(MixtureSchema),
        cure="Give a mixture's name, or {weights, means, sds}.",
        required=True,
        metadata=about("The true density: one of Marron and Wand's fifteen, or your own."),
    )
    n = shared.counting(metadata=about("The size of the sample, unless `x` is given."))
    x = shared.points("A sample, whose own error is then given too.", required=False)
    candidates = shared.candidates("The bandwidths at which to give the errors.")


class MiseResult(shared.ResultSchema):
    kind = shared.kind("mise")
    candidates = shared.numbers("The bandwidths.", required=True)
    bias2 = shared.numbers("The integrated squared bias at each.", required=True)
    variance = shared.numbers("The integrated variance at each.", required=True)
    mise = shared.numbers("Their sum: the expected integrated squared error.", required=True)
    ise = shared.numbers("The integrated squared error of the sample `x`.")
    bandwidth = shared.numbers("The bandwidth of least MISE, whatever the candidates.", required=True)


Request, Result = MiseRequest, MiseResult
