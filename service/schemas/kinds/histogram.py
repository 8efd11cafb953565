"""The `histogram` job."""

from kde_core import histogram
from service.schemas import estimates as shared
from service.schemas.fields import about

SUMMARY = "Count rows in even bins"
EXAMPLE = {"x": [0.5, 0.6, 0.9, 3.1, 3.5], "width": 1}
EXAMPLE_RESULT = {"n": 5, "edges": [0.5, 1.5, 2.5, 3.5], "counts": [3, 0, 2], "density": [0.6, 0.0, 0.4]}


class HistogramRequest(shared.RequestSchema):
    estimator = histogram

    x = shared.points("The data, in one dimension.")
    weights = shared.weights()
    width = shared.positive(
        metadata=about("Of a bin. Freedman and Diaconis's, unless this or `bins` is given.")
    )
    bins = shared.counting(metadata=about("The number of bins."))


class HistogramResult(shared.ResultSchema):
    kind = shared.kind("histogram")
    edges = shared.numbers("From the minimum on. The last bin is closed.", required=True)
    counts = shared.numbers("Rows in each bin, or the sum of their weights.", required=True)
    density = shared.numbers("count / (n width).", required=True)


Request, Result = HistogramRequest, HistogramResult
