"""A dataset, as clients see it."""

from marshmallow import Schema, fields, validate

from service.schemas import common
from service.schemas.common import LONGEST_LIFE, NoticeSchema, PageQuerySchema, PageSchema, RecordSchema
from service.schemas.fields import about, choice
from service.schemas.preparation import ReadOptionsSchema, SpilloverSchema
from worker.datasets import ColumnType
from worker.problems import Document
from worker.store.records import Upload, timestamp


def _statistic(name: str, example: float) -> fields.Float:
    return fields.Float(
        required=True, allow_none=True, metadata=about(f"The {name}. A date is days since 1970.", example)
    )


class ColumnSchema(Schema):
    name = fields.String(required=True, metadata=about("The header, or an FCS channel's name.", "FL1-H"))
    label = fields.String(
        required=True,
        allow_none=True,
        metadata=about("An FCS channel's label, or a table's unit.", "CD4 FITC"),
    )
    type = choice(ColumnType, required=True)
    missing = fields.Integer(required=True, metadata=about("Cells that are empty or not finite.", 0))
    min = _statistic("least value", 1.0)
    median = _statistic("median", 9.6)
    max = _statistic("greatest value", 1000.0)
    problem = fields.String(allow_none=True, metadata=about("Why a text column was not read as numbers."))


class DatasetSchema(RecordSchema):
    name = fields.String(required=True, metadata=about("The file's name.", "well_A1.fcs"))
    sha256 = fields.String(required=True, metadata=about("Of the file as it was sent."))
    rows = fields.Integer(required=True, metadata={"examples": [13367]})
    columns = fields.List(fields.Nested(ColumnSchema), required=True)
    spillover = fields.Nested(
        SpilloverSchema, required=True, allow_none=True, metadata=about("An FCS file's own matrix.")
    )
    warnings = fields.List(fields.Nested(NoticeSchema), required=True)
    options = fields.Dict(
        required=True, metadata=about("The options with which it was read.", {"decimal": "comma"})
    )
    tags = common.tags(required=True)
    expires_at = common.moment("When it will be deleted, if that was asked for.")
    links = common.links(self="/v1/datasets/5f0c8e4b1d7a42c39be60a17")


class DatasetListSchema(PageSchema):
    datasets = fields.List(fields.Nested(DatasetSchema), required=True)


class DatasetQuerySchema(PageQuerySchema):
    tag = common.tag(metadata=about("Only datasets with this tag."))
    sha256 = fields.String(metadata=about("Only datasets whose file has this hash."))


class UploadQuerySchema(ReadOptionsSchema):
    name = fields.String(validate=validate.Length(1, 255), metadata=about("The file's name.", "well_A1.csv"))
    tag = common.tags(load_default=list)
    expires_in = fields.Integer(
        validate=validate.Range(1, LONGEST_LIFE), metadata=about("Delete it after this many seconds.")
    )


class TagsSchema(Schema):
    tags = common.tags(required=True)


def dataset_view(upload: Upload, description: Document) -> Document:
    return {
        "id": upload.id,
        **description,
        "options": upload.options,
        "tags": upload.tags,
        "created_at": timestamp(upload.created_at),
        "expires_at": timestamp(upload.expires_at),
        "links": {"self": f"/v1/datasets/{upload.id}"},
    }
