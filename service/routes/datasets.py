"""Datasets: a file, read once at upload, for any number of jobs."""

import tempfile
from pathlib import Path
from typing import IO

from flask import g, jsonify, request
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import RequestEntityTooLarge

from service.backend import backend
from service.bodies import body_blocks, too_large, turn_of
from service.contract import Blueprint
from service.readers import read_dataset
from service.routes import conventions
from service.routes.conventions import FILE, IDEMPOTENCY_KEY
from service.schemas.datasets import (
    DatasetListSchema,
    DatasetQuerySchema,
    DatasetSchema,
    TagsSchema,
    UploadQuerySchema,
    dataset_view,
)
from worker.problems import Document, ProblemError
from worker.store.records import Upload

blueprint = Blueprint("Datasets", __name__, url_prefix="/v1/datasets", description="Uploaded files.")

FORM = {"type": "object", "properties": {"file": FILE}, "required": ["file"]}
UPLOAD = {
    "required": True,
    "description": "The file as the body, under any content type, or as the one file of a form.",
    "content": {"application/octet-stream": {"schema": FILE}, "multipart/form-data": {"schema": FORM}},
}


@blueprint.operation("POST", "", refuses=(400, 413, 422, 507), headers=(IDEMPOTENCY_KEY,))
@blueprint.doc(requestBody=UPLOAD)
@blueprint.arguments(UploadQuerySchema, location="query")
@blueprint.response(201, DatasetSchema)
def upload_dataset(query: Document) -> ResponseReturnValue:
    """Upload a file: CSV, TSV, xlsx, Parquet, .npy or FCS"""
    store = backend().store
    terms = {"expires_in": query.pop("expires_in", None)}
    name, tags = query.pop("name", None), query.pop("tag")
    store.need_space(0)
    with tempfile.NamedTemporaryFile(prefix="parzen-upload-") as file:
        sent_as = _receive(file)
        with turn_of(file):
            dataset = read_dataset(Path(file.name), name or sent_as or "data", **query)
            g.body_hash = dataset.sha256
            order = conventions.take_order(terms)
            view = _view(store.earlier(Upload, order) or store.datasets.add(dataset, query, tags, order))
    return jsonify(view), 201, {"Location": view["links"]["self"]}


def _receive(file: IO[bytes]) -> str | None:
    """Stream the upload to a file. Returns the name that a form gave it."""
    try:
        if request.mimetype != "multipart/form-data":
            file.writelines(body_blocks("max_upload_bytes"))
            return None
        request.max_content_length = backend().settings.max_upload_bytes
        sent = [one for _, one in request.files.items(multi=True)]
        if len(sent) != 1:
            raise ProblemError(
                400, f"The form holds {len(sent)} files. Send one, as in curl -F file=@data.csv."
            )
        sent[0].save(file)
        return sent[0].filename
    except RequestEntityTooLarge:
        raise too_large("max_upload_bytes") from None
    finally:
        file.flush()


def _view(upload: Upload) -> Document:
    return dataset_view(upload, backend().store.datasets.describe(upload.id))


@blueprint.operation("GET", "")
@blueprint.arguments(DatasetQuerySchema, location="query")
@blueprint.response(200, DatasetListSchema)
def list_datasets(query: Document) -> ResponseReturnValue:
    """List your datasets, newest first"""
    uploads = backend().store.datasets.search(
        g.owner, tag=query.get("tag"), sha256=query.get("sha256"), before=query.get("cursor")
    )
    return jsonify(conventions.page("datasets", uploads, query["limit"], _view))


@blueprint.operation("GET", "/<id:dataset_id>")
@blueprint.response(200, DatasetSchema)
def get_dataset(dataset_id: str) -> ResponseReturnValue:
    """Describe a dataset and its columns"""
    return jsonify(_view(backend().store.get(Upload, dataset_id, g.owner)))


@blueprint.operation("PATCH", "/<id:dataset_id>", refuses=(400, 413, 415))
@blueprint.arguments(TagsSchema, example={"tags": ["plate-7"]})
@blueprint.response(200, DatasetSchema)
def tag_dataset(body: Document, dataset_id: str) -> ResponseReturnValue:
    """Replace a dataset's tags"""
    store = backend().store
    return jsonify(_view(store.datasets.tag(store.get(Upload, dataset_id, g.owner), body["tags"])))


@blueprint.operation("DELETE", "/<id:dataset_id>")
@blueprint.response(204)
def delete_dataset(dataset_id: str) -> None:
    """Delete a dataset

    Jobs already accepted still run. Its memory is freed when the last of them ends.
    """
    backend().store.delete(Upload, dataset_id, g.owner)
