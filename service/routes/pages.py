"""The workbench and the laboratory, with their scripts, styles and example files.

The templates read choices, defaults and limits from the schemas, so that none is written a second time.
"""

from pathlib import Path

from flask import Blueprint, Response, make_response, render_template, send_from_directory

from service.backend import backend
from service.schemas.kinds import request_schema
from service.schemas.laboratory import FrameQuerySchema
from service.schemas.preparation import ReadOptionsSchema
from worker.transforms import DEFAULTS

SERVICE = Path(__file__).parents[1]
EXAMPLES = {
    "panel.fcs": ("Blood panel", "CD3, CD4 and CD8, with spillover"),
    "gfp_reporter.csv": ("GFP reporter", "What share of the cells is on?"),
    "t_cells.csv": ("T-cell types", "Three types, by CD4 and CD8"),
    "dose_response.csv": ("Dose and response", "A curve through noisy wells"),
}
# Only the service's own files run or load, and no string can become markup. Figures arrive as blobs,
# since an <img> cannot send an API key.
POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
)

blueprint = Blueprint(
    "pages",
    __name__,
    template_folder=SERVICE / "web/templates",
    static_folder=SERVICE / "web/static",
    static_url_path="/static",
)


@blueprint.get("/")
def workbench() -> Response:
    return _page(
        "workbench.html",
        examples=EXAMPLES,
        read_options=ReadOptionsSchema().fields,
        transforms=DEFAULTS,
        fields_of=lambda kind: request_schema(kind).fields,
    )


@blueprint.get("/lab")
def lab() -> Response:
    return _page("lab.html", query=FrameQuerySchema().fields)


@blueprint.get(f"/examples/<any({', '.join(map(repr, EXAMPLES))}):name>")
def example(name: str) -> Response:
    return send_from_directory(SERVICE / "examples", name, as_attachment=True)


def _page(template: str, **values: object) -> Response:
    page = render_template(template, needs_key=bool(backend().settings.api_keys), **values)
    return make_response(page, {"Content-Security-Policy": POLICY})
