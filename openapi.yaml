info:
  description: 'Exact kernel smoothing as a job service: density estimation, bandwidth selection, KNN and regression.


    Submit a job, then wait for it with `Prefer: wait=N`, or poll it. An accepted job ends in exactly one result,

    which stays until it is deleted. Errors are RFC 9457 problems. Unknown fields are errors.


    | Limit | Default | Setting |

    |---|---|---|

    | Bytes in a JSON body, nested 1,024 deep at most | 268,435,456 | `PARZEN_MAX_JSON_BYTES` |

    | Bytes in an upload | 2,147,483,648 | `PARZEN_MAX_UPLOAD_BYTES` |

    | Numbers in a result | 100,000,000 | `PARZEN_MAX_RESULT_VALUES` |

    | Estimated seconds of one core for a job | 86,400 | `PARZEN_MAX_WORK_SECONDS` |

    | Seconds that a job may run | 86,400 | `PARZEN_MAX_RUN_SECONDS` |

    | Unfinished jobs | 100,000 | `PARZEN_MAX_QUEUE` |

    | Items in a batch | 20,000 | `PARZEN_MAX_BATCH_ITEMS` |

    | Bytes in the store | Half of memory | `PARZEN_MAX_STORE_BYTES` |

    | Columns | 4,096 | |

    | Grid points in all | 4,194,304 | |

    | Candidates | 1,000 | |

    | Classes | 1,000 | |

    '
  license:
    name: MIT
    identifier: MIT
  title: Parzen
  version: 0.1.0
security:
- apiKey: []
- {}
paths:
  /v1/jobs/bandwidth:
    post:
      parameters:
      - name: Prefer
        in: header
        description: '`wait=N` holds the answer until the work ends, or for N seconds, up to 60. With `return=minimal` too,
          a job comes without its result.'
        schema:
          type: string
        example: wait=10
      - name: Idempotency-Key
        in: header
        description: A repeat with the same key gives what the first request made, while that exists. The body must be the
          same, byte for byte.
        schema:
          type: string
      responses:
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '200':
          description: It ended within the wait. See its `status`.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        '202':
          description: Accepted. The `Location` header leads to the job.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        '400':
          $ref: '#/components/responses/BAD_REQUEST'
        '401':
          $ref: '#/components/responses/UNAUTHORIZED'
        '403':
          $ref: '#/components/responses/FORBIDDEN'
        '413':
          $ref: '#/components/responses/REQUEST_ENTITY_TOO_LARGE'
        '415':
          $ref: '#/components/responses/UNSUPPORTED_MEDIA_TYPE'
        '429':
          $ref: '#/components/responses/TOO_MANY_REQUESTS'
        '503':
          $ref: '#/components/responses/SERVICE_UNAVAILABLE'
        '507':
          $ref: '#/components/responses/INSUFFICIENT_STORAGE'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/BandwidthRequest'
            example:
              x:
              - 0.4
              - 0.6
              - 0.9
              - 3.1
              - 3.4
              method: loo
              candidates:
              - 0.1
              - 0.3
              - 1.0
      tags:
      - Jobs
      summary: Choose a density's bandwidth
      operationId: submit_bandwidth
  /v1/jobs/density:
    post:
      parameters:
      - name: Prefer
        in: header
        description: '`wait=N` holds the answer until the work ends, or for N seconds, up to 60. With `return=minimal` too,
          a job comes without its result.'
        schema:
          type: string
        example: wait=10
      - name: Idempotency-Key
        in: header
        description: A repeat with the same key gives what the first request made, while that exists. The body must be the
          same, byte for byte.
        schema:
          type: string
      responses:
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '200':
          description: It ended within the wait. See its `status`.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        '202':
          description: Accepted. The `Location` header leads to the job.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        '400':
          $ref: '#/components/responses/BAD_REQUEST'
        '401':
          $ref: '#/components/responses/UNAUTHORIZED'
        '403':
          $ref: '#/components/responses/FORBIDDEN'
        '413':
          $ref: '#/components/responses/REQUEST_ENTITY_TOO_LARGE'
        '415':
          $ref: '#/components/responses/UNSUPPORTED_MEDIA_TYPE'
        '429':
          $ref: '#/components/responses/TOO_MANY_REQUESTS'
        '503':
          $ref: '#/components/responses/SERVICE_UNAVAILABLE'
        '507':
          $ref: '#/components/responses/INSUFFICIENT_STORAGE'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/DensityRequest'
            example:
              x:
              - 0.4
              - 0.6
              - 0.9
              - 3.1
              - 3.4
              bandwidth: 1.5
              grid:
                min: 0
                max: 4
                points: 5
      tags:
      - Jobs
      summary: Estimate a density
      operationId: submit_density
  /v1/jobs/histogram:
    post:
      parameters:
      - name: Prefer
        in: header
        description: '`wait=N` holds the answer until the work ends, or for N seconds, up to 60. With `return=minimal` too,
          a job comes without its result.'
        schema:
          type: string
        example: wait=10
      - name: Idempotency-Key
        in: header
        description: A repeat with the same key gives what the first request made, while that exists. The body must be the
          same, byte for byte.
        schema:
          type: string
      responses:
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '200':
          description: It ended within the wait. See its `status`.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        '202':
          description: Accepted. The `Location` header leads to the job.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        '400':
          $ref: '#/components/responses/BAD_REQUEST'
        '401':
          $ref: '#/components/responses/UNAUTHORIZED'
        '403':
          $ref: '#/components/responses/FORBIDDEN'
        '413':
          $ref: '#/components/responses/REQUEST_ENTITY_TOO_LARGE'
        '415':
          $ref: '#/components/responses/UNSUPPORTED_MEDIA_TYPE'
        '429':
          $ref: '#/components/responses/TOO_MANY_REQUESTS'
        '503':
          $ref: '#/components/responses/SERVICE_UNAVAILABLE'
        '507':
          $ref: '#/components/responses/INSUFFICIENT_STORAGE'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/HistogramRequest'
            example:
              x:
              - 0.5
              - 0.6
              - 0.9
              - 3.1
              - 3.5
              width: 1
      tags:
      - Jobs
      summary: Count rows in even bins
      operationId: submit_histogram
  /v1/jobs/knn:
    post:
      parameters:
      - name: Prefer
        in: header
        description: '`wait=N` holds the answer until the work ends, or for N seconds, up to 60. With `return=minimal` too,
          a job comes without its result.'
        schema:
          type: string
        example: wait=10
      - name: Idempotency-Key
        in: header
        description: A repeat with the same key gives what the first request made, while that exists. The body must be the
          same, byte for byte.
        schema:
          type: string
      responses:
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '200':
          description: It ended within the wait. See its `status`.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        '202':
          description: Accepted. The `Location` header leads to the job.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        '400':
          $ref: '#/components/responses/BAD_REQUEST'
        '401':
          $ref: '#/components/responses/UNAUTHORIZED'
        '403':
          $ref: '#/components/responses/FORBIDDEN'
        '413':
          $ref: '#/components/responses/REQUEST_ENTITY_TOO_LARGE'
        '415':
          $ref: '#/components/responses/UNSUPPORTED_MEDIA_TYPE'
        '429':
          $ref: '#/components/responses/TOO_MANY_REQUESTS'
        '503':
          $ref: '#/components/responses/SERVICE_UNAVAILABLE'
        '507':
          $ref: '#/components/responses/INSUFFICIENT_STORAGE'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/KnnRequest'
            example:
              x:
              - - 4.6
                - 0.5
              - - 4.2
                - 0.9
              - - 4.9
                - 0.2
              - - 0.6
                - 4.8
              - - 0.3
                - 5.1
              labels:
              - helper
              - helper
              - helper
              - cytotoxic
              - cytotoxic
              k: 3
              at:
              - - 4.0
                - 1.0
              - - 1.0
                - 4.0
      tags:
      - Jobs
      summary: Classify by nearest neighbours, or by class densities
      operationId: submit_knn
  /v1/jobs/mise:
    post:
      parameters:
      - name: Prefer
        in: header
        description: '`wait=N` holds the answer until the work ends, or for N seconds, up to 60. With `return=minimal` too,
          a job comes without its result.'
        schema:
          type: string
        example: wait=10
      - name: Idempotency-Key
        in: header
        description: A repeat with the same key gives what the first request made, while that exists. The body must be the
          same, byte for byte.
        schema:
          type: string
      responses:
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '200':
          description: It ended within the wait. See its `status`.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        '202':
          description: Accepted. The `Location` header leads to the job.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        '400':
          $ref: '#/components/responses/BAD_REQUEST'
        '401':
          $ref: '#/components/responses/UNAUTHORIZED'
        '403':
          $ref: '#/components/responses/FORBIDDEN'
        '413':
          $ref: '#/components/responses/REQUEST_ENTITY_TOO_LARGE'
        '415':
          $ref: '#/components/responses/UNSUPPORTED_MEDIA_TYPE'
        '429':
          $ref: '#/components/responses/TOO_MANY_REQUESTS'
        '503':
          $ref: '#/components/responses/SERVICE_UNAVAILABLE'
        '507':
          $ref: '#/components/responses/INSUFFICIENT_STORAGE'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/MiseRequest'
            example:
              mixture: bimodal
              n: 120
              candidates:
              - 0.2
              - 0.4
      tags:
      - Jobs
      summary: Compute a Gaussian estimate's exact errors on a normal mixture
      operationId: submit_mise
  /v1/jobs/regression:
    post:
      parameters:
      - name: Prefer
        in: header
        description: '`wait=N` holds the answer until the work ends, or for N seconds, up to 60. With `return=minimal` too,
          a job comes without its result.'
        schema:
          type: string
        example: wait=10
      - name: Idempotency-Key
        in: header
        description: A repeat with the same key gives what the first request made, while that exists. The body must be the
          same, byte for byte.
        schema:
          type: string
      responses:
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '200':
          description: It ended within the wait. See its `status`.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        '202':
          description: Accepted. The `Location` header leads to the job.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        '400':
          $ref: '#/components/responses/BAD_REQUEST'
        '401':
          $ref: '#/components/responses/UNAUTHORIZED'
        '403':
          $ref: '#/components/responses/FORBIDDEN'
        '413':
          $ref: '#/components/responses/REQUEST_ENTITY_TOO_LARGE'
        '415':
          $ref: '#/components/responses/UNSUPPORTED_MEDIA_TYPE'
        '429':
          $ref: '#/components/responses/TOO_MANY_REQUESTS'
        '503':
          $ref: '#/components/responses/SERVICE_UNAVAILABLE'
        '507':
          $ref: '#/components/responses/INSUFFICIENT_STORAGE'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/RegressionRequest'
            example:
              x:
              - -2
              - -1
              - 0
              - 1
              - 2
              y:
              - 99
              - 91
              - 52
              - 11
              - 2
              bandwidth: 0.8
              at:
              - -0.5
              - 0.5
      tags:
      - Jobs
      summary: Fit a smooth curve or surface
      operationId: submit_regression
  /v1/jobs:
    get:
      parameters:
      - in: query
        name: limit
        description: The most to list.
        schema:
          type: integer
          default: 100
          minimum: 1
          maximum: 1000
        required: false
      - in: query
        name: cursor
        description: The `next_cursor` of the page before.
        schema:
          type: integer
          minimum: 0
          maximum: 9007199254740992
        required: false
      - in: query
        name: status
        description: Only jobs with this status.
        schema:
          type: string
          enum:
          - queued
          - running
          - succeeded
          - failed
          - canceled
        required: false
      - in: query
        name: kind
        description: The kind of job.
        schema:
          type: string
          enum:
          - bandwidth
          - density
          - histogram
          - knn
          - mise
          - regression
        required: false
      responses:
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/JobList'
        '401':
          $ref: '#/components/responses/UNAUTHORIZED'
        '403':
          $ref: '#/components/responses/FORBIDDEN'
        '503':
          $ref: '#/components/responses/SERVICE_UNAVAILABLE'
      summary: List your jobs, newest first
      description: The jobs of a batch are listed with that batch.
      tags:
      - Jobs
      operationId: list_jobs
  /v1/jobs/{job_id}:
    get:
      parameters:
      - name: Prefer
        in: header
        description: '`wait=N` holds the answer until the work ends, or for N seconds, up to 60. With `return=minimal` too,
          a job comes without its result.'
        schema:
          type: string
        example: wait=10
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        '401':
          $ref: '#/components/responses/UNAUTHORIZED'
        '403':
          $ref: '#/components/responses/FORBIDDEN'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '503':
          $ref: '#/components/responses/SERVICE_UNAVAILABLE'
      summary: Read a job's status and progress
      tags:
      - Jobs
      operationId: get_job
    parameters:
    - in: path
      name: job_id
      required: true
      schema:
        type: string
        pattern: ^[0-9a-f]{24}$
    delete:
      responses:
        '204':
          description: No Content
        '401':
          $ref: '#/components/responses/UNAUTHORIZED'
        '403':
          $ref: '#/components/responses/FORBIDDEN'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '409':
          $ref: '#/components/responses/CONFLICT'
        '503':
          $ref: '#/components/responses/SERVICE_UNAVAILABLE'
      summary: Delete a job and its result, canceling it if need be
      tags:
      - Jobs
      operationId: delete_job
  /v1/jobs/{job_id}/cancel:
    post:
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        '401':
          $ref: '#/components/responses/UNAUTHORIZED'
        '403':
          $ref: '#/components/responses/FORBIDDEN'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '503':
          $ref: '#/components/responses/SERVICE_UNAVAILABLE'
      summary: Cancel a job
      description: One that has already ended stays as it is.
      tags:
      - Jobs
      operationId: cancel_job
    parameters:
    - in: path
      name: job_id
      required: true
      schema:
        type: string
        pattern: ^[0-9a-f]{24}$
  /v1/jobs/{job_id}/result:
    get:
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                oneOf:
                - $ref: '#/components/schemas/BandwidthResult'
                - $ref: '#/components/schemas/DensityResult'
                - $ref: '#/components/schemas/HistogramResult'
                - $ref: '#/components/schemas/KnnResult'
                - $ref: '#/components/schemas/MiseResult'
                - $ref: '#/components/schemas/RegressionResult'
              examples:
                bandwidth:
                  value:
                    kind: bandwidth
                    n: 5
                    bandwidth:
                    - 0.3
                    method: loo
                    candidates:
                    - 0.1
                    - 0.3
                    - 1.0
                    scores:
                    - -3.487
                    - -1.254
                    - -1.875
                    rules:
                      normal:
                      - 1.112
                      scott:
                      - 0.5691
                      silverman:
                      - 0.9446
                    warnings: []
                    rows:
                      read: 5
                      missing: 0
                      transform: 0
                      where: 0
                      used: 5
                    provenance:
                      version: 0.1.0
                      request: {}
                      sha256: d4fa06e629a4fd1a...
                density:
                  value:
                    kind: density
                    n: 5
                    bandwidth:
                    - 1.5
                    axes:
                    - - 0.0
                      - 1.0
                      - 2.0
                      - 3.0
                      - 4.0
                    density:
                    - 0.1552
                    - 0.1883
                    - 0.1802
                    - 0.151
                    - 0.1069
                    warnings: []
                    rows:
                      read: 5
                      missing: 0
                      transform: 0
                      where: 0
                      used: 5
                    provenance:
                      version: 0.1.0
                      request: {}
                      sha256: d4fa06e629a4fd1a...
                histogram:
                  value:
                    kind: histogram
                    n: 5
                    edges:
                    - 0.5
                    - 1.5
                    - 2.5
                    - 3.5
                    counts:
                    - 3
                    - 0
                    - 2
                    density:
                    - 0.6
                    - 0.0
                    - 0.4
                    warnings: []
                    rows:
                      read: 5
                      missing: 0
                      transform: 0
                      where: 0
                      used: 5
                    provenance:
                      version: 0.1.0
                      request: {}
                      sha256: d4fa06e629a4fd1a...
                knn:
                  value:
                    kind: knn
                    n: 5
                    classes:
                    - cytotoxic
                    - helper
                    at:
                    - - 4.0
                      - 1.0
                    - - 1.0
                      - 4.0
                    labels:
                    - helper
                    - cytotoxic
                    probabilities:
                    - - 0.0
                      - 1.0
                    - - 0.6667
                      - 0.3333
                    k: 3
                    warnings: []
                    rows:
                      read: 5
                      missing: 0
                      transform: 0
                      where: 0
                      used: 5
                    provenance:
                      version: 0.1.0
                      request: {}
                      sha256: d4fa06e629a4fd1a...
                mise:
                  value:
                    kind: mise
                    n: 120
                    candidates:
                    - 0.2
                    - 0.4
                    bias2:
                    - 0.0002405
                    - 0.002577
                    variance:
                    - 0.009851
                    - 0.004076
                    mise:
                    - 0.01009
                    - 0.006653
                    bandwidth:
                    - 0.3669
                    warnings: []
                    rows:
                      read: 120
                      missing: 0
                      transform: 0
                      where: 0
                      used: 120
                    provenance:
                      version: 0.1.0
                      request: {}
                      sha256: d4fa06e629a4fd1a...
                regression:
                  value:
                    kind: regression
                    n: 5
                    at:
                    - -0.5
                    - 0.5
                    mean:
                    - 68.7
                    - 34.03
                    variance:
                    - 722.1
                    - 755.1
                    bandwidth:
                    - 0.8
                    y_bandwidth: 4.373
                    warnings: []
                    rows:
                      read: 5
                      missing: 0
                      transform: 0
                      where: 0
                      used: 5
                    provenance:
                      version: 0.1.0
                      request: {}
                      sha256: d4fa06e629a4fd1a...
        '401':
          $ref: '#/components/responses/UNAUTHORIZED'
        '403':
          $ref: '#/components/responses/FORBIDDEN'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '409':
          $ref: '#/components/responses/CONFLICT'
        '503':
          $ref: '#/components/responses/SERVICE_UNAVAILABLE'
      summary: Fetch a job's result
      tags:
      - Jobs
      operationId: get_result
    parameters:
    - in: path
      name: job_id
      required: true
      schema:
        type: string
        pattern: ^[0-9a-f]{24}$
  /v1/jobs/{job_id}/result.csv:
    get:
      responses:
        '200':
          description: OK
          content:
            text/csv:
              schema:
                type: string
        '401':
          $ref: '#/components/responses/UNAUTHORIZED'
        '403':
          $ref: '#/components/responses/FORBIDDEN'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '409':
          $ref: '#/components/responses/CONFLICT'
        '503':
          $ref: '#/components/responses/SERVICE_UNAVAILABLE'
      summary: Fetch the result as a tidy table
      tags:
      - Jobs
      operationId: get_result_csv
    parameters:
    - in: path
      name: job_id
      required: true
      schema:
        type: string
        pattern: ^[0-9a-f]{24}$
  /v1/jobs/{job_id}/result.npz:
    get:
      responses:
        '200':
          description: OK
          content:
            application/octet-stream:
              schema:
                type: string
                format: binary
        '401':
          $ref: '#/components/responses/UNAUTHORIZED'
        '403':
          $ref: '#/components/responses/FORBIDDEN'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '409':
          $ref: '#/components/responses/CONFLICT'
        '503':
          $ref: '#/components/responses/SERVICE_UNAVAILABLE'
      summary: Fetch the result as NumPy arrays, without loss
      tags:
      - Jobs
      operationId: get_result_npz
    parameters:
    - in: path
      name: job_id
      required: true
      schema:
        type: string
        pattern: ^[0-9a-f]{24}$
  /v1/jobs/{job_id}/plot.png:
    get:
      responses:
        '200':
          description: OK
          content:
            image/png:
              schema:
                type: string
                format: binary
        '401':
          $ref: '#/components/responses/UNAUTHORIZED'
        '403':
          $ref: '#/components/responses/FORBIDDEN'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '409':
          $ref: '#/components/responses/CONFLICT'
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '503':
          $ref: '#/components/responses/SERVICE_UNAVAILABLE'
      tags:
      - Jobs
      summary: Draw the result as PNG
      operationId: get_plot_png
    parameters:
    - in: path
      name: job_id
      required: true
      schema:
        type: string
        pattern: ^[0-9a-f]{24}$
  /v1/jobs/{job_id}/plot.svg:
    get:
      responses:
        '200':
          description: OK
          content:
            image/svg+xml:
              schema:
                type: string
                format: binary
        '401':
          $ref: '#/components/responses/UNAUTHORIZED'
        '403':
          $ref: '#/components/responses/FORBIDDEN'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '409':
          $ref: '#/components/responses/CONFLICT'
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '503':
          $ref: '#/components/responses/SERVICE_UNAVAILABLE'
      tags:
      - Jobs
      summary: Draw the result as SVG
      operationId: get_plot_svg
    parameters:
    - in: path
      name: job_id
      required: true
      schema:
        type: string
        pattern: ^[0-9a-f]{24}$
  /v1/datasets:
    post:
      parameters:
      - in: query
        name: encoding
        description: Of a text file with no byte-order mark. UTF-8 unless given.
        schema:
          type: string
          pattern: ^[A-Za-z0-9_-]{1,40}$
          examples:
          - cp1252
        required: false
      - in: query
        name: separator
        description: What stands between the cells of a text file; none for one column.
        schema:
          type: string
          enum:
          - comma
          - semicolon
          - tab
          - pipe
          - space
          - none
        required: false
      - in: query
        name: decimal
        description: The decimal mark. The other mark may then group thousands.
        schema:
          type: string
          enum:
          - point
          - comma
        required: false
      - in: query
        name: date_order
        description: Whether 01-02-24 starts with the day, the month or the year.
        schema:
          type: string
          enum:
          - dmy
          - mdy
          - ymd
        required: false
      - in: query
        name: missing
        description: The cells that mark a gap, in place of NA, NaN, null and the like.
        schema:
          type: array
          maxItems: 1000
          examples:
          - - NA
            - '-999'
          items:
            type: string
        required: false
        explode: true
        style: form
      - in: query
        name: header_row
        description: The row with the column names, from 1; 0 if there is none.
        schema:
          type: integer
          minimum: 0
          maximum: 100000
        required: false
      - in: query
        name: first_row
        description: The first row of data, if not the one under the header.
        schema:
          type: integer
          minimum: 1
          maximum: 100000
        required: false
      - in: query
        name: last_row
        description: The last row of data, if notes or another table follow.
        schema:
          type: integer
          minimum: 1
          maximum: 2147483648
        required: false
      - in: query
        name: sheet
        description: A workbook's sheet, by name or by number from 1.
        schema:
          type: string
          examples:
          - Plate 2
        required: false
      - in: query
        name: data_set
        description: Which data set of an FCS file to read, from 1.
        schema:
          type: integer
          minimum: 1
          maximum: 10000
        required: false
      - in: query
        name: name
        description: The file's name.
        schema:
          type: string
          minLength: 1
          maxLength: 255
          examples:
          - well_A1.csv
        required: false
      - in: query
        name: tag
        description: Names by which batches and schedules choose datasets.
        schema:
          type: array
          minItems: 0
          maxItems: 32
          examples:
          - - plate-7
          items:
            type: string
            minLength: 1
            maxLength: 100
        required: false
        explode: true
        style: form
      - in: query
        name: expires_in
        description: Delete it after this many seconds.
        schema:
          type: integer
          minimum: 1
          maximum: 1000000000
        required: false
      - name: Idempotency-Key
        in: header
        description: A repeat with the same key gives what the first request made, while that exists. The body must be the
          same, byte for byte.
        schema:
          type: string
      responses:
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '201':
          description: Created
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Dataset'
        '400':
          $ref: '#/components/responses/BAD_REQUEST'
        '401':
          $ref: '#/components/responses/UNAUTHORIZED'
        '403':
          $ref: '#/components/responses/FORBIDDEN'
        '413':
          $ref: '#/components/responses/REQUEST_ENTITY_TOO_LARGE'
        '503':
          $ref: '#/components/responses/SERVICE_UNAVAILABLE'
        '507':
          $ref: '#/components/responses/INSUFFICIENT_STORAGE'
      summary: 'Upload a file: CSV, TSV, xlsx, Parquet, .npy or FCS'
      tags:
      - Datasets
      requestBody:
        required: true
        description: The file as the body, under any content type, or as the one file of a form.
        content:
          application/octet-stream:
            schema:
              type: string
              format: binary
          multipart/form-data:
            schema:
              type: object
              properties:
                file:
                  type: string
                  format: binary
              required:
              - file
      operationId: upload_dataset
    get:
      parameters:
      - in: query
        name: limit
        description: The most to list.
        schema:
          type: integer
          default: 100
          minimum: 1
          maximum: 1000
        required: false
      - in: query
        name: cursor
        description: The `next_cursor` of the page before.
        schema:
          type: integer
          minimum: 0
          maximum: 9007199254740992
        required: false
      - in: query
        name: tag
        description: Only datasets with this tag.
        schema:
          type: string
          minLength: 1
          maxLength: 100
        required: false
      - in: query
        name: sha256
        description: Only datasets whose file has this hash.
        schema:
          type: string
        required: false
      responses:
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/DatasetList'
        '401':
          $ref: '#/components/responses/UNAUTHORIZED'
        '403':
          $ref: '#/components/responses/FORBIDDEN'
        '503':
          $ref: '#/components/responses/SERVICE_UNAVAILABLE'
      summary: List your datasets, newest first
      tags:
      - Datasets
      operationId: list_datasets
  /v1/datasets/{dataset_id}:
    get:
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Dataset'
        '401':
          $ref: '#/components/responses/UNAUTHORIZED'
        '403':
          $ref: '#/components/responses/FORBIDDEN'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '503':
          $ref: '#/components/responses/SERVICE_UNAVAILABLE'
      summary: Describe a dataset and its columns
      tags:
      - Datasets
      operationId: get_dataset
    parameters:
    - in: path
      name: dataset_id
      required: true
      schema:
        type: string
        pattern: ^[0-9a-f]{24}$
    patch:
      responses:
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Dataset'
        '400':
          $ref: '#/components/responses/BAD_REQUEST'
        '401':
          $ref: '#/components/responses/UNAUTHORIZED'
        '403':
          $ref: '#/components/responses/FORBIDDEN'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '413':
          $ref: '#/components/responses/REQUEST_ENTITY_TOO_LARGE'
        '415':
          $ref: '#/components/responses/UNSUPPORTED_MEDIA_TYPE'
        '503':
          $ref: '#/components/responses/SERVICE_UNAVAILABLE'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Tags'
            example:
              tags:
              - plate-7
      summary: Replace a dataset's tags
      tags:
      - Datasets
      operationId: tag_dataset
    delete:
      responses:
        '204':
          description: No Content
        '401':
          $ref: '#/components/responses/UNAUTHORIZED'
        '403':
          $ref: '#/components/responses/FORBIDDEN'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '503':
          $ref: '#/components/responses/SERVICE_UNAVAILABLE'
      summary: Delete a dataset
      description: Jobs already accepted still run. Its memory is freed when the last of them ends.
      tags:
      - Datasets
      operationId: delete_dataset
  /v1/batches:
    post:
      parameters:
      - name: Prefer
        in: header
        description: '`wait=N` holds the answer until the work ends, or for N seconds, up to 60. With `return=minimal` too,
          a job comes without its result.'
        schema:
          type: string
        example: wait=10
      - name: Idempotency-Key
        in: header
        description: A repeat with the same key gives what the first request made, while that exists. The body must be the
          same, byte for byte.
        schema:
          type: string
      responses:
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '200':
          description: It ended within the wait. See its `counts`.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Batch'
        '202':
          description: Accepted. The `Location` header leads to the batch.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Batch'
        '400':
          $ref: '#/components/responses/BAD_REQUEST'
        '401':
          $ref: '#/components/responses/UNAUTHORIZED'
        '403':
          $ref: '#/components/responses/FORBIDDEN'
        '413':
          $ref: '#/components/responses/REQUEST_ENTITY_TOO_LARGE'
        '415':
          $ref: '#/components/responses/UNSUPPORTED_MEDIA_TYPE'
        '429':
          $ref: '#/components/responses/TOO_MANY_REQUESTS'
        '503':
          $ref: '#/components/responses/SERVICE_UNAVAILABLE'
        '507':
          $ref: '#/components/responses/INSUFFICIENT_STORAGE'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/BatchRequest'
            example:
              kind: density
              request:
                transform:
                  kind: arcsinh
                  cofactor: 150
                include:
                - peaks
              tag: plate-7
              columns:
              - CD4
              - CD8
      summary: Start one job for each dataset, column and group
      description: It is refused only if no item could run. An item that cannot fails alone.
      tags:
      - Batches
      operationId: submit_batch
    get:
      parameters:
      - in: query
        name: limit
        description: The most to list.
        schema:
          type: integer
          default: 100
          minimum: 1
          maximum: 1000
        required: false
      - in: query
        name: cursor
        description: The `next_cursor` of the page before.
        schema:
          type: integer
          minimum: 0
          maximum: 9007199254740992
        required: false
      responses:
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/BatchList'
        '401':
          $ref: '#/components/responses/UNAUTHORIZED'
        '403':
          $ref: '#/components/responses/FORBIDDEN'
        '503':
          $ref: '#/components/responses/SERVICE_UNAVAILABLE'
      summary: List your batches, newest first, without their jobs
      tags:
      - Batches
      operationId: list_batches
  /v1/batches/{batch_id}:
    get:
      parameters:
      - in: query
        name: jobs
        description: False leaves the items out, which suits polling.
        schema:
          type: boolean
          default: true
        required: false
      - name: Prefer
        in: header
        description: '`wait=N` holds the answer until the work ends, or for N seconds, up to 60. With `return=minimal` too,
          a job comes without its result.'
        schema:
          type: string
        example: wait=10
      responses:
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Batch'
        '401':
          $ref: '#/components/responses/UNAUTHORIZED'
        '403':
          $ref: '#/components/responses/FORBIDDEN'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '503':
          $ref: '#/components/responses/SERVICE_UNAVAILABLE'
      summary: Read a batch's progress, and the status and summary of each item
      tags:
      - Batches
      operationId: get_batch
    parameters:
    - in: path
      name: batch_id
      required: true
      schema:
        type: string
        pattern: ^[0-9a-f]{24}$
    delete:
      responses:
        '204':
          description: No Content
        '401':
          $ref: '#/components/responses/UNAUTHORIZED'
        '403':
          $ref: '#/components/responses/FORBIDDEN'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '503':
          $ref: '#/components/responses/SERVICE_UNAVAILABLE'
      summary: Delete a batch with its jobs and their results, canceling it if need be
      tags:
      - Batches
      operationId: delete_batch
  /v1/batches/{batch_id}/cancel:
    post:
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Batch'
        '401':
          $ref: '#/components/responses/UNAUTHORIZED'
        '403':
          $ref: '#/components/responses/FORBIDDEN'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '503':
          $ref: '#/components/responses/SERVICE_UNAVAILABLE'
      summary: Cancel the items that have not ended
      tags:
      - Batches
      operationId: cancel_batch
    parameters:
    - in: path
      name: batch_id
      required: true
      schema:
        type: string
        pattern: ^[0-9a-f]{24}$
  /v1/batches/{batch_id}/summary.csv:
    get:
      responses:
        '200':
          description: OK
          content:
            text/csv:
              schema:
                type: string
        '401':
          $ref: '#/components/responses/UNAUTHORIZED'
        '403':
          $ref: '#/components/responses/FORBIDDEN'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '409':
          $ref: '#/components/responses/CONFLICT'
        '503':
          $ref: '#/components/responses/SERVICE_UNAVAILABLE'
      summary: 'Fetch one row for each item: its key numbers, warnings and error'
      tags:
      - Batches
      operationId: get_batch_summary
    parameters:
    - in: path
      name: batch_id
      required: true
      schema:
        type: string
        pattern: ^[0-9a-f]{24}$
  /v1/batches/{batch_id}/result.csv:
    get:
      responses:
        '200':
          description: OK
          content:
            text/csv:
              schema:
                type: string
        '401':
          $ref: '#/components/responses/UNAUTHORIZED'
        '403':
          $ref: '#/components/responses/FORBIDDEN'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '409':
          $ref: '#/components/responses/CONFLICT'
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '503':
          $ref: '#/components/responses/SERVICE_UNAVAILABLE'
      summary: Fetch the tables of the items that succeeded, as one
      tags:
      - Batches
      operationId: get_batch_csv
    parameters:
    - in: path
      name: batch_id
      required: true
      schema:
        type: string
        pattern: ^[0-9a-f]{24}$
  /v1/batches/{batch_id}/plot.png:
    get:
      responses:
        '200':
          description: OK
          content:
            image/png:
              schema:
                type: string
                format: binary
        '401':
          $ref: '#/components/responses/UNAUTHORIZED'
        '403':
          $ref: '#/components/responses/FORBIDDEN'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '409':
          $ref: '#/components/responses/CONFLICT'
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '503':
          $ref: '#/components/responses/SERVICE_UNAVAILABLE'
      tags:
      - Batches
      summary: Draw the items together, as PNG
      operationId: get_batch_png
    parameters:
    - in: path
      name: batch_id
      required: true
      schema:
        type: string
        pattern: ^[0-9a-f]{24}$
  /v1/batches/{batch_id}/plot.svg:
    get:
      responses:
        '200':
          description: OK
          content:
            image/svg+xml:
              schema:
                type: string
                format: binary
        '401':
          $ref: '#/components/responses/UNAUTHORIZED'
        '403':
          $ref: '#/components/responses/FORBIDDEN'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '409':
          $ref: '#/components/responses/CONFLICT'
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '503':
          $ref: '#/components/responses/SERVICE_UNAVAILABLE'
      tags:
      - Batches
      summary: Draw the items together, as SVG
      operationId: get_batch_svg
    parameters:
    - in: path
      name: batch_id
      required: true
      schema:
        type: string
        pattern: ^[0-9a-f]{24}$
  /v1/schedules:
    post:
      parameters:
      - name: Idempotency-Key
        in: header
        description: A repeat with the same key gives what the first request made, while that exists. The body must be the
          same, byte for byte.
        schema:
          type: string
      responses:
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '201':
          description: Created
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Schedule'
        '400':
          $ref: '#/components/responses/BAD_REQUEST'
        '401':
          $ref: '#/components/responses/UNAUTHORIZED'
        '403':
          $ref: '#/components/responses/FORBIDDEN'
        '413':
          $ref: '#/components/responses/REQUEST_ENTITY_TOO_LARGE'
        '415':
          $ref: '#/components/responses/UNSUPPORTED_MEDIA_TYPE'
        '503':
          $ref: '#/components/responses/SERVICE_UNAVAILABLE'
        '507':
          $ref: '#/components/responses/INSUFFICIENT_STORAGE'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ScheduleRequest'
            example:
              cron: 0 6 * * mon-fri
              timezone: Europe/Berlin
              batch:
                kind: density
                request:
                  transform:
                    kind: arcsinh
                    cofactor: 150
                  include:
                  - peaks
                tag: plate-7
                columns:
                - CD4
                - CD8
      summary: Run a batch each time a cron expression falls due
      tags:
      - Schedules
      operationId: create_schedule
    get:
      parameters:
      - in: query
        name: limit
        description: The most to list.
        schema:
          type: integer
          default: 100
          minimum: 1
          maximum: 1000
        required: false
      - in: query
        name: cursor
        description: The `next_cursor` of the page before.
        schema:
          type: integer
          minimum: 0
          maximum: 9007199254740992
        required: false
      responses:
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ScheduleList'
        '401':
          $ref: '#/components/responses/UNAUTHORIZED'
        '403':
          $ref: '#/components/responses/FORBIDDEN'
        '503':
          $ref: '#/components/responses/SERVICE_UNAVAILABLE'
      summary: List your schedules, newest first
      tags:
      - Schedules
      operationId: list_schedules
  /v1/schedules/{schedule_id}:
    get:
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Schedule'
        '401':
          $ref: '#/components/responses/UNAUTHORIZED'
        '403':
          $ref: '#/components/responses/FORBIDDEN'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '503':
          $ref: '#/components/responses/SERVICE_UNAVAILABLE'
      summary: Read a schedule
      tags:
      - Schedules
      operationId: get_schedule
    parameters:
    - in: path
      name: schedule_id
      required: true
      schema:
        type: string
        pattern: ^[0-9a-f]{24}$
    delete:
      responses:
        '204':
          description: No Content
        '401':
          $ref: '#/components/responses/UNAUTHORIZED'
        '403':
          $ref: '#/components/responses/FORBIDDEN'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '503':
          $ref: '#/components/responses/SERVICE_UNAVAILABLE'
      summary: Delete a schedule
      description: The batches that it started stay.
      tags:
      - Schedules
      operationId: delete_schedule
  /v1/schedules/{schedule_id}/pause:
    post:
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Schedule'
        '401':
          $ref: '#/components/responses/UNAUTHORIZED'
        '403':
          $ref: '#/components/responses/FORBIDDEN'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '503':
          $ref: '#/components/responses/SERVICE_UNAVAILABLE'
      summary: Stop a schedule from falling due
      tags:
      - Schedules
      operationId: pause_schedule
    parameters:
    - in: path
      name: schedule_id
      required: true
      schema:
        type: string
        pattern: ^[0-9a-f]{24}$
  /v1/schedules/{schedule_id}/resume:
    post:
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Schedule'
        '401':
          $ref: '#/components/responses/UNAUTHORIZED'
        '403':
          $ref: '#/components/responses/FORBIDDEN'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '503':
          $ref: '#/components/responses/SERVICE_UNAVAILABLE'
      summary: Let a paused schedule fall due again, from now on
      tags:
      - Schedules
      operationId: resume_schedule
    parameters:
    - in: path
      name: schedule_id
      required: true
      schema:
        type: string
        pattern: ^[0-9a-f]{24}$
  /v1/schedules/{schedule_id}/run:
    post:
      parameters:
      - name: Idempotency-Key
        in: header
        description: A repeat with the same key gives what the first request made, while that exists. The body must be the
          same, byte for byte.
        schema:
          type: string
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Run'
        '401':
          $ref: '#/components/responses/UNAUTHORIZED'
        '403':
          $ref: '#/components/responses/FORBIDDEN'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '429':
          $ref: '#/components/responses/TOO_MANY_REQUESTS'
        '503':
          $ref: '#/components/responses/SERVICE_UNAVAILABLE'
        '507':
          $ref: '#/components/responses/INSUFFICIENT_STORAGE'
      summary: Run a schedule now, paused or not, without moving its next time
      tags:
      - Schedules
      operationId: run_schedule
    parameters:
    - in: path
      name: schedule_id
      required: true
      schema:
        type: string
        pattern: ^[0-9a-f]{24}$
  /v1/schedules/{schedule_id}/runs:
    get:
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/RunList'
        '401':
          $ref: '#/components/responses/UNAUTHORIZED'
        '403':
          $ref: '#/components/responses/FORBIDDEN'
        '404':
          $ref: '#/components/responses/NOT_FOUND'
        '503':
          $ref: '#/components/responses/SERVICE_UNAVAILABLE'
      summary: List a schedule's last 1,000 runs, newest first
      tags:
      - Schedules
      operationId: list_runs
    parameters:
    - in: path
      name: schedule_id
      required: true
      schema:
        type: string
        pattern: ^[0-9a-f]{24}$
  /v1/scales/convert:
    post:
      responses:
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Conversion'
        '400':
          $ref: '#/components/responses/BAD_REQUEST'
        '401':
          $ref: '#/components/responses/UNAUTHORIZED'
        '403':
          $ref: '#/components/responses/FORBIDDEN'
        '413':
          $ref: '#/components/responses/REQUEST_ENTITY_TOO_LARGE'
        '415':
          $ref: '#/components/responses/UNSUPPORTED_MEDIA_TYPE'
        '503':
          $ref: '#/components/responses/SERVICE_UNAVAILABLE'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ConversionRequest'
            example:
              transform:
                kind: arcsinh
                cofactor: 150
              values:
              - 2.5
              inverse: true
      summary: Convert thresholds or the limits of a gate to a transformed scale, or back
      description: It is answered at once. No job is made, and nothing is stored.
      tags:
      - Scales
      operationId: convert_values
  /v1/laboratory:
    get:
      parameters:
      - in: query
        name: mixture
        description: The true density.
        schema:
          type: string
          default: bimodal
          enum:
          - gaussian
          - skewed
          - strongly_skewed
          - kurtotic
          - outlier
          - bimodal
          - separated_bimodal
          - skewed_bimodal
          - trimodal
          - claw
          - double_claw
          - asymmetric_claw
          - asymmetric_double_claw
          - smooth_comb
          - discrete_comb
        required: false
      - in: query
        name: seed
        description: With `mixture`, it fixes 200 draws.
        schema:
          type: integer
          default: 3500
          minimum: 0
          maximum: 4294967295
        required: false
      - in: query
        name: n
        description: The sample is the first n of the draws.
        schema:
          type: integer
          default: 120
          minimum: 2
          maximum: 200
        required: false
      - in: query
        name: h
        description: The Gaussian kernel's standard deviation.
        schema:
          type: number
          minimum: 1.0e-100
          maximum: 20.0
          examples:
          - 0.3
        required: false
      - in: query
        name: rule
        description: What chooses h, unless that is given.
        schema:
          type: string
          default: silverman
          enum:
          - silverman
          - loo
          - auto
          - mise
        required: false
      - in: query
        name: low
        description: Where `curves` start, unless h is lower.
        schema:
          type: number
          default: 0.02
          minimum: 1.0e-100
          maximum: 20.0
        required: false
      - in: query
        name: high
        description: Where `curves` end, unless h is higher.
        schema:
          type: number
          default: 2.5
          minimum: 1.0e-100
          maximum: 20.0
        required: false
      responses:
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Frame'
        '401':
          $ref: '#/components/responses/UNAUTHORIZED'
        '403':
          $ref: '#/components/responses/FORBIDDEN'
        '503':
          $ref: '#/components/responses/SERVICE_UNAVAILABLE'
      summary: Estimate a known density from a small sample, and give the exact errors
      description: It is answered at once. No job is made, and nothing is stored.
      tags:
      - Laboratory
      operationId: get_frame
  /healthz:
    get:
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Health'
        '403':
          $ref: '#/components/responses/FORBIDDEN'
      summary: Check that this process answers
      tags:
      - Operations
      operationId: health
  /readyz:
    get:
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Health'
        '403':
          $ref: '#/components/responses/FORBIDDEN'
        '503':
          $ref: '#/components/responses/SERVICE_UNAVAILABLE'
      summary: Check that Redis answers, and that a warm worker can take any job
      tags:
      - Operations
      operationId: readiness
  /metrics:
    get:
      responses:
        '200':
          description: OK
          content:
            text/plain:
              schema:
                type: string
        '401':
          $ref: '#/components/responses/UNAUTHORIZED'
        '403':
          $ref: '#/components/responses/FORBIDDEN'
        '503':
          $ref: '#/components/responses/SERVICE_UNAVAILABLE'
      summary: Read the metrics of the whole service, for Prometheus
      tags:
      - Operations
      operationId: metrics
tags:
- name: Jobs
  description: One estimate on one set of data.
- name: Datasets
  description: Uploaded files.
- name: Batches
  description: One request, many jobs.
- name: Schedules
  description: Batches on a timetable.
- name: Scales
  description: Transformed units.
- name: Laboratory
  description: Bias against variance, for teaching.
- name: Operations
  description: For supervisors and monitors.
openapi: 3.1.0
components:
  schemas:
    Fault:
      type: object
      properties:
        pointer:
          type: string
          description: A JSON pointer into the body, or a query parameter.
          examples:
          - /x/3
        detail:
          type: string
          description: What is wrong there.
          examples:
          - null is not a number.
      required:
      - detail
      - pointer
      additionalProperties: false
    Problem:
      type: object
      properties:
        type:
          type: string
          description: 'Always the same: go by `status`.'
          examples:
          - about:blank
        title:
          type: string
          description: The status in words.
          examples:
          - Unprocessable Entity
        status:
          type: integer
          description: The HTTP status.
          examples:
          - 422
        detail:
          type: string
          description: The cause and the cure.
          examples:
          - 'x/3: null is not a number.'
        errors:
          type: array
          items:
            $ref: '#/components/schemas/Fault'
      required:
      - detail
      - errors
      - status
      - title
      - type
      additionalProperties: false
    PaginationMetadata:
      type: object
      properties:
        total:
          type: integer
          description: Total number of items.
        total_pages:
          type: integer
          description: Total number of pages.
        first_page:
          type: integer
          description: First available page number.
        last_page:
          type: integer
          description: Last available page number.
        page:
          type: integer
          description: Current page number.
        previous_page:
          type: integer
          description: Previous page number.
        next_page:
          type: integer
          description: Next page number.
      additionalProperties: false
    Spillover:
      type: object
      properties:
        columns:
          type: array
          description: Names or labels.
          examples:
          - - CD4
            - CD8
          items:
            type: string
        matrix:
          type: array
          minItems: 1
          maxItems: 256
          description: Row i holds the shares of dye i's signal that show in each detector.
          items:
            type: array
            minItems: 1
            maxItems: 256
            items:
              type: number
              minimum: -1000000.0
              maximum: 1000000.0
      required:
      - columns
      - matrix
      additionalProperties: false
    Transform:
      type: object
      properties:
        kind:
          type: string
          enum:
          - log10
          - arcsinh
          - logicle
        cofactor:
          type: number
          minimum: 1.0e-100
          maximum: 1.0e+100
          description: 'For arcsinh: where the scale turns from linear to log. Default 150.'
        t:
          type: number
          minimum: 1.0e-06
          maximum: 1000000000000000.0
          description: 'For logicle: the top of the scale. Default 262144.'
        w:
          type: number
          minimum: 0.0
          maximum: 3.0
          description: 'For logicle: half the width of the linear part, in decades, up to m / 2. Default 0.5.'
        m:
          type: number
          minimum: 1.0
          maximum: 20.0
          description: 'For logicle: the decades that the scale covers. Default 4.5.'
        a:
          type: number
          minimum: -3.0
          maximum: 20.0
          description: 'For logicle: further negative decades, from -w to m - 2w. Default 0.'
      required:
      - kind
      additionalProperties: false
    Gate:
      type: object
      properties:
        column:
          type: string
          description: Any column, by name or label.
          examples:
          - CD3
        min:
          description: 'The lowest value kept: a number, or an ISO date.'
          examples:
          - 2.5
          anyOf:
          - type: number
          - type: string
        max:
          description: 'The highest value kept: a number, or an ISO date.'
          anyOf:
          - type: number
          - type: string
        values:
          type: array
          minItems: 1
          maxItems: 1000
          description: The values kept. Text must match exactly.
          examples:
          - - A1
            - A2
          items:
            anyOf:
            - type: number
            - type: string
            - type: boolean
        columns:
          type: array
          minItems: 2
          maxItems: 2
          description: The polygon's two axes.
          items:
            type: string
        polygon:
          type: array
          minItems: 3
          maxItems: 1000
          description: Corners in order. Rows inside or on an edge are kept.
          examples:
          - - - 0
              - 0
            - - 4
              - 0
            - - 2
              - 3
          items:
            type: array
            minItems: 2
            maxItems: 2
            items:
              type: number
        invert:
          type: boolean
          description: Keep the other rows instead.
      additionalProperties: false
    PackedArray:
      type: object
      properties:
        float64:
          type: string
          description: Base64 of little-endian doubles, row after row.
          examples:
          - AAAAAAAA8D8AAAAAAAAAQA==
        shape:
          type: array
          minItems: 1
          maxItems: 2
          description: Rows, then any columns.
          examples:
          - - 2
          items:
            type: integer
            minimum: 1
      required:
      - float64
      - shape
      additionalProperties: false
    BandwidthRequest:
      type: object
      properties:
        expires_in:
          type: integer
          minimum: 1
          maximum: 1000000000
          description: Delete it this many seconds after it ends. Otherwise it stays until it is deleted.
          examples:
          - 86400
        webhook:
          type: string
          maxLength: 2000
          description: A URL to tell when it ends. The operator must have allowed its host.
          examples:
          - https://lims.example/hook
        compensate:
          description: Undo spillover, before all else. `true` takes the FCS file's own matrix. A bare matrix is for the channels
            of that one, or for the columns of `x`, whichever it fits.
          examples:
          - true
          - columns:
            - CD4
            - CD8
            matrix:
            - - 1
              - 0.12
            - - 0.03
              - 1
          anyOf:
          - type: boolean
          - type: array
            minItems: 1
            maxItems: 256
            description: Row i holds the shares of dye i's signal that show in each detector.
            items:
              type: array
              minItems: 1
              maxItems: 256
              items:
                type: number
                minimum: -1000000.0
                maximum: 1000000.0
          - $ref: '#/components/schemas/Spillover'
        transform:
          description: One transform for all of `x`, or one for each named column, which may also be `y` or a column of `where`.
            Bandwidths, grids, `at` and results are then in transformed units. Rows that log10 cannot take are left out and
            counted.
          examples:
          - kind: arcsinh
            cofactor: 150
          - CD3:
              kind: logicle
            CD4:
              kind: log10
          anyOf:
          - type: object
            additionalProperties:
              $ref: '#/components/schemas/Transform'
          - $ref: '#/components/schemas/Transform'
        where:
          type: array
          minItems: 0
          maxItems: 100
          description: 'Keep the rows that meet all these conditions. They act last, so ranges and polygons are in the units
            that each column has by then: compensated, and transformed if `transform` covers that column. A single `transform`
            covers only `x`; other columns stay in the file''s units.'
          examples:
          - - column: FSC-A
              min: 30000
              max: 120000
            - column: well
              values:
              - A1
          items:
            $ref: '#/components/schemas/Gate'
        dataset:
          type: string
          minLength: 1
          maxLength: 64
          description: An uploaded dataset, whose columns the other fields then name.
          examples:
          - 5f0c8e4b1d7a42c39be60a17
        x:
          description: The data. A list of numbers or of rows; with `dataset`, one or more column names.
          anyOf:
          - type: string
          - type: array
            minItems: 1
            maxItems: 4096
            items:
              type: string
          - anyOf:
            - type: array
              minItems: 1
              items:
                type: number
            - type: array
              minItems: 1
              items:
                type: array
                minItems: 1
                items:
                  type: number
                maxItems: 4096
            - $ref: '#/components/schemas/PackedArray'
        weights:
          description: Relative weights, where 0 is an absent row. One for each row; with `dataset`, a column's name.
          anyOf:
          - type: string
          - anyOf:
            - type: array
              minItems: 1
              items:
                type: number
            - $ref: '#/components/schemas/PackedArray'
        kernel:
          type: string
          default: gaussian
          enum:
          - gaussian
          - boxcar
          - epanechnikov
          - tricube
          - triangular
          - biweight
          - triweight
          - cosine
          - exponential
          description: h is the Gaussian's standard deviation, or a compact kernel's half-width.
        shape:
          type: string
          default: radial
          enum:
          - radial
          - product
          description: 'In several dimensions: a kernel of the distance, or a product over the axes.'
        method:
          type: string
          default: auto
          enum:
          - auto
          - normal
          - scott
          - silverman
          - sheather_jones
          - isj
          - loo
          - lscv
          description: A rule of thumb, a plug-in, or a cross-validation.
        candidates:
          type: array
          minItems: 1
          maxItems: 1000
          description: Cross-validate these alone, and not all bandwidths.
          examples:
          - - 0.1
            - 0.2
            - 0.4
          items:
            type: number
            exclusiveMinimum: 0.0
        robust:
          type: boolean
          default: true
          description: Guard against pile-ups at the ends, rounding and outliers.
      required:
      - x
      additionalProperties: false
    Notice:
      type: object
      properties:
        code:
          type: string
          description: For programs.
          examples:
          - missing_rows
        message:
          type: string
          description: For people.
          examples:
          - 2 rows with a missing cell were left out.
      required:
      - code
      - message
      additionalProperties: false
    Provenance:
      type: object
      properties:
        version:
          type: string
          description: Of Parzen.
          examples:
          - 0.1.0
        request:
          type: object
          description: With its defaults, and without its inline arrays.
          additionalProperties: {}
        sha256:
          type: string
          description: Of the dataset's file, or of the inline data.
        at_sha256:
          type: string
          description: Of the file that `at` names.
      required:
      - request
      - sha256
      - version
      additionalProperties: false
    BandwidthResult:
      type: object
      properties:
        n:
          type: integer
          description: The number of rows used.
        warnings:
          type: array
          items:
            $ref: '#/components/schemas/Notice'
        rows:
          type: object
          description: Rows read, lost at each step, and used.
          examples:
          - read: 9
            missing: 1
            transform: 0
            where: 2
            used: 6
          additionalProperties: {}
        provenance:
          $ref: '#/components/schemas/Provenance'
        kind:
          type: string
          enum:
          - bandwidth
        bandwidth:
          type: array
          description: One for each axis.
          items:
            type:
            - number
            - 'null'
        method:
          type: string
          description: The method that decided.
        candidates:
          type: array
          description: The bandwidths that were cross-validated; of the first axis, if they differ by axis.
          items:
            type:
            - number
            - 'null'
        scores:
          type: array
          description: One for each candidate. `loo` seeks the highest, and `lscv` the lowest.
          items:
            type:
            - number
            - 'null'
        rules:
          type: object
          description: What other methods would choose.
          additionalProperties:
            type: array
            description: One for each axis.
            items:
              type:
              - number
              - 'null'
      required:
      - bandwidth
      - kind
      - method
      - n
      - provenance
      - rows
      - rules
      - warnings
      additionalProperties: false
    Band:
      type: object
      properties:
        lower:
          type: array
          description: Its lower edge. One for each point of `at`; on a grid, nested in axis order.
          items: {}
        upper:
          type: array
          description: Its upper edge. One for each point of `at`; on a grid, nested in axis order.
          items: {}
      required:
      - lower
      - upper
      additionalProperties: false
    Peak:
      type: object
      properties:
        location:
          type: number
        density:
          type: number
        prominence:
          type: number
          description: How far the density falls on the way to a higher peak.
      required:
      - density
      - location
      - prominence
      additionalProperties: false
    Valley:
      type: object
      properties:
        location:
          type: number
        density:
          type: number
      required:
      - density
      - location
      additionalProperties: false
    Region:
      type: object
      properties:
        low:
          type:
          - number
          - 'null'
        high:
          type:
          - number
          - 'null'
        count:
          type: integer
        share:
          type: number
      required:
      - count
      - high
      - low
      - share
      additionalProperties: false
    Contour:
      type: object
      properties:
        share:
          type: number
          description: The probability that it encloses.
        level:
          type:
          - number
          - 'null'
          description: The density along it.
        polygons:
          type: array
          description: Closed. Outlines run anticlockwise, and holes clockwise.
          items:
            type: array
            items:
              type: array
              items:
                type: number
      required:
      - level
      - polygons
      - share
      additionalProperties: false
    DensityResult:
      type: object
      properties:
        n:
          type: integer
          description: The number of rows used.
        warnings:
          type: array
          items:
            $ref: '#/components/schemas/Notice'
        rows:
          type: object
          description: Rows read, lost at each step, and used.
          examples:
          - read: 9
            missing: 1
            transform: 0
            where: 2
            used: 6
          additionalProperties: {}
        provenance:
          $ref: '#/components/schemas/Provenance'
        axes:
          type: array
          description: 'On a grid: its points along each axis.'
          items:
            type: array
            items:
              type: number
        at:
          type: array
          description: 'Otherwise: the points, as numbers or rows.'
          items: {}
        kind:
          type: string
          enum:
          - density
        density:
          type: array
          description: The estimate. One for each point of `at`; on a grid, nested in axis order.
          items: {}
        bandwidth:
          type: array
          description: One for each axis.
          items:
            type:
            - number
            - 'null'
        bandwidth_matrix:
          type: array
          description: If one was given.
          items:
            type: array
            items:
              type: number
        mass_outside:
          type:
          - number
          - 'null'
          description: The probability that lies beyond the grid.
        log_density:
          type: array
          description: Exact far into the tails; null where the density is exactly 0. One for each point of `at`; on a grid,
            nested in axis order.
          items: {}
        cdf:
          type: array
          description: The probability below the point. One for each point of `at`; on a grid, nested in axis order.
          items: {}
        quantiles:
          type: array
          description: In the order asked for.
          items:
            type:
            - number
            - 'null'
        band:
          $ref: '#/components/schemas/Band'
        peaks:
          type: array
          items:
            $ref: '#/components/schemas/Peak'
        valleys:
          type: array
          items:
            $ref: '#/components/schemas/Valley'
        regions:
          type: array
          items:
            $ref: '#/components/schemas/Region'
        contours:
          type: array
          items:
            $ref: '#/components/schemas/Contour'
      required:
      - density
      - kind
      - n
      - provenance
      - rows
      - warnings
      additionalProperties: false
    HistogramResult:
      type: object
      properties:
        n:
          type: integer
          description: The number of rows used.
        warnings:
          type: array
          items:
            $ref: '#/components/schemas/Notice'
        rows:
          type: object
          description: Rows read, lost at each step, and used.
          examples:
          - read: 9
            missing: 1
            transform: 0
            where: 2
            used: 6
          additionalProperties: {}
        provenance:
          $ref: '#/components/schemas/Provenance'
        kind:
          type: string
          enum:
          - histogram
        edges:
          type: array
          description: From the minimum on. The last bin is closed.
          items:
            type:
            - number
            - 'null'
        counts:
          type: array
          description: Rows in each bin, or the sum of their weights.
          items:
            type:
            - number
            - 'null'
        density:
          type: array
          description: count / (n width).
          items:
            type:
            - number
            - 'null'
      required:
      - counts
      - density
      - edges
      - kind
      - n
      - provenance
      - rows
      - warnings
      additionalProperties: false
    KnnResult:
      type: object
      properties:
        n:
          type: integer
          description: The number of rows used.
        warnings:
          type: array
          items:
            $ref: '#/components/schemas/Notice'
        rows:
          type: object
          description: Rows read, lost at each step, and used.
          examples:
          - read: 9
            missing: 1
            transform: 0
            where: 2
            used: 6
          additionalProperties: {}
        provenance:
          $ref: '#/components/schemas/Provenance'
        axes:
          type: array
          description: 'On a grid: its points along each axis.'
          items:
            type: array
            items:
              type: number
        at:
          type: array
          description: 'Otherwise: the points, as numbers or rows.'
          items: {}
        kind:
          type: string
          enum:
          - knn
        classes:
          type: array
          description: Sorted.
          items: {}
        labels:
          type: array
          description: The winning class. One for each point of `at`; on a grid, nested in axis order.
          items: {}
        probabilities:
          type: array
          description: A list with the share of each of `classes`. One for each point of `at`; on a grid, nested in axis order.
          items: {}
        k:
          type: integer
          description: As given, or as chosen.
        bandwidth:
          type: array
          description: 'For `kde`: one for each axis.'
          items:
            type:
            - number
            - 'null'
        candidates:
          type: array
          description: The values of k that were compared.
          items:
            type: integer
        scores:
          type: array
          description: The leave-one-out accuracy of each candidate.
          items:
            type:
            - number
            - 'null'
        accuracy:
          type: number
          description: By leave-one-out, at the chosen k.
        recall:
          type: array
          description: By leave-one-out, for each of `classes`.
          items:
            type:
            - number
            - 'null'
      required:
      - classes
      - kind
      - labels
      - n
      - probabilities
      - provenance
      - rows
      - warnings
      additionalProperties: false
    MiseResult:
      type: object
      properties:
        n:
          type: integer
          description: The number of rows used.
        warnings:
          type: array
          items:
            $ref: '#/components/schemas/Notice'
        rows:
          type: object
          description: Rows read, lost at each step, and used.
          examples:
          - read: 9
            missing: 1
            transform: 0
            where: 2
            used: 6
          additionalProperties: {}
        provenance:
          $ref: '#/components/schemas/Provenance'
        kind:
          type: string
          enum:
          - mise
        candidates:
          type: array
          description: The bandwidths.
          items:
            type:
            - number
            - 'null'
        bias2:
          type: array
          description: The integrated squared bias at each.
          items:
            type:
            - number
            - 'null'
        variance:
          type: array
          description: The integrated variance at each.
          items:
            type:
            - number
            - 'null'
        mise:
          type: array
          description: 'Their sum: the expected integrated squared error.'
          items:
            type:
            - number
            - 'null'
        ise:
          type: array
          description: The integrated squared error of the sample `x`.
          items:
            type:
            - number
            - 'null'
        bandwidth:
          type: array
          description: The bandwidth of least MISE, whatever the candidates.
          items:
            type:
            - number
            - 'null'
      required:
      - bandwidth
      - bias2
      - candidates
      - kind
      - mise
      - n
      - provenance
      - rows
      - variance
      - warnings
      additionalProperties: false
    RegressionResult:
      type: object
      properties:
        n:
          type: integer
          description: The number of rows used.
        warnings:
          type: array
          items:
            $ref: '#/components/schemas/Notice'
        rows:
          type: object
          description: Rows read, lost at each step, and used.
          examples:
          - read: 9
            missing: 1
            transform: 0
            where: 2
            used: 6
          additionalProperties: {}
        provenance:
          $ref: '#/components/schemas/Provenance'
        axes:
          type: array
          description: 'On a grid: its points along each axis.'
          items:
            type: array
            items:
              type: number
        at:
          type: array
          description: 'Otherwise: the points, as numbers or rows.'
          items: {}
        kind:
          type: string
          enum:
          - regression
        mean:
          type: array
          description: The fit; null where the window holds no row. One for each point of `at`; on a grid, nested in axis
            order.
          items: {}
        variance:
          type: array
          description: The predictive variance. One for each point of `at`; on a grid, nested in axis order.
          items: {}
        bandwidth:
          type: array
          description: One for each axis.
          items:
            type:
            - number
            - 'null'
        span:
          type: number
        k:
          type: integer
        y_bandwidth:
          type: number
        band:
          $ref: '#/components/schemas/Band'
        slope:
          type: array
          description: The derivative; with several predictors, a list. One for each point of `at`; on a grid, nested in axis
            order.
          items: {}
        candidates:
          type: array
          description: The windows that were compared.
          items:
            type:
            - number
            - 'null'
        scores:
          type: array
          description: The leave-one-out mean squared error of each candidate.
          items:
            type:
            - number
            - 'null'
      required:
      - kind
      - mean
      - n
      - provenance
      - rows
      - variance
      - warnings
      additionalProperties: false
    Job:
      type: object
      properties:
        id:
          type: string
          minLength: 1
          maxLength: 64
          description: Its name in paths.
          examples:
          - 5f0c8e4b1d7a42c39be60a17
        created_at:
          type:
          - string
          - 'null'
          format: date-time
          description: When it was accepted.
          examples:
          - '2027-01-04T06:00:00.125000+00:00'
        kind:
          type: string
          enum:
          - bandwidth
          - density
          - histogram
          - knn
          - mise
          - regression
          description: The kind of job.
        status:
          type: string
          enum:
          - queued
          - running
          - succeeded
          - failed
          - canceled
          description: '`queued`, `running`, then one of the other three.'
        progress:
          type: number
          minimum: 0.0
          maximum: 1.0
          description: The share done.
          examples:
          - 0.4
        finished_at:
          type:
          - string
          - 'null'
          format: date-time
          description: When it ended.
          examples:
          - '2027-01-04T06:00:00.125000+00:00'
        expires_at:
          type:
          - string
          - 'null'
          format: date-time
          description: When it will be deleted, if that was asked for.
          examples:
          - '2027-01-04T06:00:00.125000+00:00'
        attempts:
          type: integer
          description: More than 1 if a worker died. It fails after 3.
          examples:
          - 1
        started_at:
          type:
          - string
          - 'null'
          format: date-time
          description: When its last attempt began.
          examples:
          - '2027-01-04T06:00:00.125000+00:00'
        error:
          description: Why it failed.
          anyOf:
          - $ref: '#/components/schemas/Problem'
          - type: 'null'
        links:
          type: object
          description: Paths that belong to it.
          examples:
          - self: /v1/jobs/5f0c8e4b1d7a42c39be60a17
            result: /v1/jobs/5f0c8e4b1d7a42c39be60a17/result
          additionalProperties:
            type: string
        result:
          description: 'With `Prefer: wait`, if the job succeeded.'
          anyOf:
          - $ref: '#/components/schemas/BandwidthResult'
          - $ref: '#/components/schemas/DensityResult'
          - $ref: '#/components/schemas/HistogramResult'
          - $ref: '#/components/schemas/KnnResult'
          - $ref: '#/components/schemas/MiseResult'
          - $ref: '#/components/schemas/RegressionResult'
      required:
      - attempts
      - created_at
      - error
      - expires_at
      - finished_at
      - id
      - kind
      - links
      - progress
      - started_at
      - status
      additionalProperties: false
    Grid:
      type: object
      properties:
        min:
          description: The first point.
          examples:
          - 0
          anyOf:
          - type: number
          - type: array
            minItems: 1
            maxItems: 4096
            items:
              type: number
        max:
          description: The last point.
          examples:
          - 5
          anyOf:
          - type: number
          - type: array
            minItems: 1
            maxItems: 4096
            items:
              type: number
        points:
          description: How many on each axis; 4,194,304 at most in all.
          examples:
          - 512
          anyOf:
          - type: integer
            minimum: 2
            maximum: 4194304
          - type: array
            minItems: 1
            maxItems: 4096
            items:
              type: integer
              minimum: 2
              maximum: 4194304
      additionalProperties: false
    OtherDataset:
      type: object
      properties:
        dataset:
          type: string
          minLength: 1
          maxLength: 64
          description: Its columns of the same names are prepared in the same way.
          examples:
          - 5f0c8e4b1d7a42c39be60a17
      required:
      - dataset
      additionalProperties: false
    Adaptive:
      type: object
      properties:
        kind:
          type: string
          enum:
          - abramson
          - balloon
        k:
          type: integer
          minimum: 1
          description: 'For `balloon`: the number of neighbours.'
          examples:
          - 10
      required:
      - kind
      additionalProperties: false
    DensityRequest:
      type: object
      properties:
        expires_in:
          type: integer
          minimum: 1
          maximum: 1000000000
          description: Delete it this many seconds after it ends. Otherwise it stays until it is deleted.
          examples:
          - 86400
        webhook:
          type: string
          maxLength: 2000
          description: A URL to tell when it ends. The operator must have allowed its host.
          examples:
          - https://lims.example/hook
        compensate:
          description: Undo spillover, before all else. `true` takes the FCS file's own matrix. A bare matrix is for the channels
            of that one, or for the columns of `x`, whichever it fits.
          examples:
          - true
          - columns:
            - CD4
            - CD8
            matrix:
            - - 1
              - 0.12
            - - 0.03
              - 1
          anyOf:
          - type: boolean
          - type: array
            minItems: 1
            maxItems: 256
            description: Row i holds the shares of dye i's signal that show in each detector.
            items:
              type: array
              minItems: 1
              maxItems: 256
              items:
                type: number
                minimum: -1000000.0
                maximum: 1000000.0
          - $ref: '#/components/schemas/Spillover'
        transform:
          description: One transform for all of `x`, or one for each named column, which may also be `y` or a column of `where`.
            Bandwidths, grids, `at` and results are then in transformed units. Rows that log10 cannot take are left out and
            counted.
          examples:
          - kind: arcsinh
            cofactor: 150
          - CD3:
              kind: logicle
            CD4:
              kind: log10
          anyOf:
          - type: object
            additionalProperties:
              $ref: '#/components/schemas/Transform'
          - $ref: '#/components/schemas/Transform'
        where:
          type: array
          minItems: 0
          maxItems: 100
          description: 'Keep the rows that meet all these conditions. They act last, so ranges and polygons are in the units
            that each column has by then: compensated, and transformed if `transform` covers that column. A single `transform`
            covers only `x`; other columns stay in the file''s units.'
          examples:
          - - column: FSC-A
              min: 30000
              max: 120000
            - column: well
              values:
              - A1
          items:
            $ref: '#/components/schemas/Gate'
        dataset:
          type: string
          minLength: 1
          maxLength: 64
          description: An uploaded dataset, whose columns the other fields then name.
          examples:
          - 5f0c8e4b1d7a42c39be60a17
        grid:
          description: Where to evaluate, unless `at` is given.
          $ref: '#/components/schemas/Grid'
        at:
          description: 'Where to evaluate: at points, at each row of the data, or at each row of another dataset.'
          anyOf:
          - type: string
            enum:
            - data
          - $ref: '#/components/schemas/OtherDataset'
          - anyOf:
            - type: array
              minItems: 1
              items:
                type: number
            - type: array
              minItems: 1
              items:
                type: array
                minItems: 1
                items:
                  type: number
                maxItems: 4096
            - $ref: '#/components/schemas/PackedArray'
        x:
          description: The data. A list of numbers or of rows; with `dataset`, one or more column names.
          anyOf:
          - type: string
          - type: array
            minItems: 1
            maxItems: 4096
            items:
              type: string
          - anyOf:
            - type: array
              minItems: 1
              items:
                type: number
            - type: array
              minItems: 1
              items:
                type: array
                minItems: 1
                items:
                  type: number
                maxItems: 4096
            - $ref: '#/components/schemas/PackedArray'
        weights:
          description: Relative weights, where 0 is an absent row. One for each row; with `dataset`, a column's name.
          anyOf:
          - type: string
          - anyOf:
            - type: array
              minItems: 1
              items:
                type: number
            - $ref: '#/components/schemas/PackedArray'
        kernel:
          type: string
          default: gaussian
          enum:
          - gaussian
          - boxcar
          - epanechnikov
          - tricube
          - triangular
          - biweight
          - triweight
          - cosine
          - exponential
          description: h is the Gaussian's standard deviation, or a compact kernel's half-width.
        shape:
          type: string
          default: radial
          enum:
          - radial
          - product
          description: 'In several dimensions: a kernel of the distance, or a product over the axes.'
        bandwidth:
          default: auto
          description: A number, one for each axis, a covariance matrix, or a selector's name.
          anyOf:
          - type: number
            exclusiveMinimum: 0.0
          - type: array
            minItems: 1
            maxItems: 4096
            items:
              type: number
              exclusiveMinimum: 0.0
          - type: array
            minItems: 1
            maxItems: 4096
            items:
              type: array
              minItems: 1
              maxItems: 4096
              items:
                type: number
          - type: string
            enum:
            - auto
            - normal
            - scott
            - silverman
            - sheather_jones
            - isj
            - loo
            - lscv
        bounds:
          description: The support. The estimate is reflected at its ends, and 0 outside.
          examples:
          - - 0
            - null
          anyOf:
          - type: array
            minItems: 2
            maxItems: 2
            items:
              type:
              - number
              - 'null'
          - type: array
            minItems: 1
            maxItems: 4096
            items:
              type: array
              minItems: 2
              maxItems: 2
              items:
                type:
                - number
                - 'null'
        adaptive:
          description: A bandwidth that varies. Its `kind` is abramson or balloon.
          $ref: '#/components/schemas/Adaptive'
        include:
          type: array
          default: []
          minItems: 0
          maxItems: 16
          description: What else the result should hold.
          items:
            type: string
            enum:
            - log_density
            - cdf
            - band
            - peaks
            - contours
        quantiles:
          type: array
          minItems: 1
          maxItems: 1000
          description: 'In 1-D: the shares whose quantiles to find.'
          examples:
          - - 0.5
            - 0.95
          items:
            type: number
            minimum: 0.0
            maximum: 1.0
        confidence:
          type: number
          default: 0.95
          description: The level of `band`.
          exclusiveMinimum: 0.0
          exclusiveMaximum: 1.0
        prominence:
          type: number
          default: 0.02
          minimum: 0.0
          maximum: 1.0
          description: The least prominence of a peak, as a share of the tallest.
        search:
          type: array
          minItems: 2
          maxItems: 2
          description: Look for peaks only in this range.
          examples:
          - - 1
            - 5
          items:
            type:
            - number
            - 'null'
        thresholds:
          type: array
          minItems: 1
          maxItems: 1000
          description: Cut the regions here, on the transformed scale, and not at the valleys.
          examples:
          - - 2.5
          items:
            type: number
        contour_shares:
          type: array
          default:
          - 0.5
          - 0.8
          - 0.95
          minItems: 1
          maxItems: 1000
          description: The probability that each contour encloses.
          items:
            type: number
            exclusiveMinimum: 0.0
            exclusiveMaximum: 1.0
      required:
      - x
      additionalProperties: false
    HistogramRequest:
      type: object
      properties:
        expires_in:
          type: integer
          minimum: 1
          maximum: 1000000000
          description: Delete it this many seconds after it ends. Otherwise it stays until it is deleted.
          examples:
          - 86400
        webhook:
          type: string
          maxLength: 2000
          description: A URL to tell when it ends. The operator must have allowed its host.
          examples:
          - https://lims.example/hook
        compensate:
          description: Undo spillover, before all else. `true` takes the FCS file's own matrix. A bare matrix is for the channels
            of that one, or for the columns of `x`, whichever it fits.
          examples:
          - true
          - columns:
            - CD4
            - CD8
            matrix:
            - - 1
              - 0.12
            - - 0.03
              - 1
          anyOf:
          - type: boolean
          - type: array
            minItems: 1
            maxItems: 256
            description: Row i holds the shares of dye i's signal that show in each detector.
            items:
              type: array
              minItems: 1
              maxItems: 256
              items:
                type: number
                minimum: -1000000.0
                maximum: 1000000.0
          - $ref: '#/components/schemas/Spillover'
        transform:
          description: One transform for all of `x`, or one for each named column, which may also be `y` or a column of `where`.
            Bandwidths, grids, `at` and results are then in transformed units. Rows that log10 cannot take are left out and
            counted.
          examples:
          - kind: arcsinh
            cofactor: 150
          - CD3:
              kind: logicle
            CD4:
              kind: log10
          anyOf:
          - type: object
            additionalProperties:
              $ref: '#/components/schemas/Transform'
          - $ref: '#/components/schemas/Transform'
        where:
          type: array
          minItems: 0
          maxItems: 100
          description: 'Keep the rows that meet all these conditions. They act last, so ranges and polygons are in the units
            that each column has by then: compensated, and transformed if `transform` covers that column. A single `transform`
            covers only `x`; other columns stay in the file''s units.'
          examples:
          - - column: FSC-A
              min: 30000
              max: 120000
            - column: well
              values:
              - A1
          items:
            $ref: '#/components/schemas/Gate'
        dataset:
          type: string
          minLength: 1
          maxLength: 64
          description: An uploaded dataset, whose columns the other fields then name.
          examples:
          - 5f0c8e4b1d7a42c39be60a17
        x:
          description: The data, in one dimension. A list of numbers or of rows; with `dataset`, one or more column names.
          anyOf:
          - type: string
          - type: array
            minItems: 1
            maxItems: 4096
            items:
              type: string
          - anyOf:
            - type: array
              minItems: 1
              items:
                type: number
            - type: array
              minItems: 1
              items:
                type: array
                minItems: 1
                items:
                  type: number
                maxItems: 4096
            - $ref: '#/components/schemas/PackedArray'
        weights:
          description: Relative weights, where 0 is an absent row. One for each row; with `dataset`, a column's name.
          anyOf:
          - type: string
          - anyOf:
            - type: array
              minItems: 1
              items:
                type: number
            - $ref: '#/components/schemas/PackedArray'
        width:
          type: number
          description: Of a bin. Freedman and Diaconis's, unless this or `bins` is given.
          exclusiveMinimum: 0.0
        bins:
          type: integer
          minimum: 1
          description: The number of bins.
      required:
      - x
      additionalProperties: false
    KnnRequest:
      type: object
      properties:
        expires_in:
          type: integer
          minimum: 1
          maximum: 1000000000
          description: Delete it this many seconds after it ends. Otherwise it stays until it is deleted.
          examples:
          - 86400
        webhook:
          type: string
          maxLength: 2000
          description: A URL to tell when it ends. The operator must have allowed its host.
          examples:
          - https://lims.example/hook
        compensate:
          description: Undo spillover, before all else. `true` takes the FCS file's own matrix. A bare matrix is for the channels
            of that one, or for the columns of `x`, whichever it fits.
          examples:
          - true
          - columns:
            - CD4
            - CD8
            matrix:
            - - 1
              - 0.12
            - - 0.03
              - 1
          anyOf:
          - type: boolean
          - type: array
            minItems: 1
            maxItems: 256
            description: Row i holds the shares of dye i's signal that show in each detector.
            items:
              type: array
              minItems: 1
              maxItems: 256
              items:
                type: number
                minimum: -1000000.0
                maximum: 1000000.0
          - $ref: '#/components/schemas/Spillover'
        transform:
          description: One transform for all of `x`, or one for each named column, which may also be `y` or a column of `where`.
            Bandwidths, grids, `at` and results are then in transformed units. Rows that log10 cannot take are left out and
            counted.
          examples:
          - kind: arcsinh
            cofactor: 150
          - CD3:
              kind: logicle
            CD4:
              kind: log10
          anyOf:
          - type: object
            additionalProperties:
              $ref: '#/components/schemas/Transform'
          - $ref: '#/components/schemas/Transform'
        where:
          type: array
          minItems: 0
          maxItems: 100
          description: 'Keep the rows that meet all these conditions. They act last, so ranges and polygons are in the units
            that each column has by then: compensated, and transformed if `transform` covers that column. A single `transform`
            covers only `x`; other columns stay in the file''s units.'
          examples:
          - - column: FSC-A
              min: 30000
              max: 120000
            - column: well
              values:
              - A1
          items:
            $ref: '#/components/schemas/Gate'
        dataset:
          type: string
          minLength: 1
          maxLength: 64
          description: An uploaded dataset, whose columns the other fields then name.
          examples:
          - 5f0c8e4b1d7a42c39be60a17
        grid:
          description: Where to evaluate, unless `at` is given.
          $ref: '#/components/schemas/Grid'
        at:
          description: 'Where to evaluate: at points, at each row of the data, or at each row of another dataset.'
          anyOf:
          - type: string
            enum:
            - data
          - $ref: '#/components/schemas/OtherDataset'
          - anyOf:
            - type: array
              minItems: 1
              items:
                type: number
            - type: array
              minItems: 1
              items:
                type: array
                minItems: 1
                items:
                  type: number
                maxItems: 4096
            - $ref: '#/components/schemas/PackedArray'
        x:
          description: The training data. A list of numbers or of rows; with `dataset`, one or more column names.
          anyOf:
          - type: string
          - type: array
            minItems: 1
            maxItems: 4096
            items:
              type: string
          - anyOf:
            - type: array
              minItems: 1
              items:
                type: number
            - type: array
              minItems: 1
              items:
                type: array
                minItems: 1
                items:
                  type: number
                maxItems: 4096
            - $ref: '#/components/schemas/PackedArray'
        labels:
          description: The classes, 1,000 at most. One for each row; with `dataset`, a column's name.
          anyOf:
          - type: string
          - anyOf:
            - type: array
              minItems: 1
              items:
                type: string
            - type: array
              minItems: 1
              items:
                type: number
            - type: array
              minItems: 1
              items:
                type: boolean
        method:
          type: string
          default: knn
          enum:
          - knn
          - kde
          description: A vote of neighbours, or the Bayes classifier on class densities.
        k:
          default: auto
          description: 'For `knn`: how many neighbours. From a list, or with `auto`, leave-one-out chooses.'
          anyOf:
          - type: integer
            minimum: 1
          - type: array
            minItems: 1
            maxItems: 1000
            items:
              type: integer
              minimum: 1
          - type: string
            enum:
            - auto
        votes:
          type: string
          default: uniform
          enum:
          - uniform
          - distance
          description: Equal votes, or votes by inverse distance.
        standardize:
          type: boolean
          default: false
          description: Measure each axis in its standard deviations.
        kernel:
          type: string
          default: gaussian
          enum:
          - gaussian
          - boxcar
          - epanechnikov
          - tricube
          - triangular
          - biweight
          - triweight
          - cosine
          - exponential
          description: h is the Gaussian's standard deviation, or a compact kernel's half-width.
        bandwidth:
          default: auto
          description: 'For `kde`: a number, one for each axis, or a selector''s name.'
          anyOf:
          - type: number
            exclusiveMinimum: 0.0
          - type: array
            minItems: 1
            maxItems: 4096
            items:
              type: number
              exclusiveMinimum: 0.0
          - type: string
            enum:
            - auto
            - normal
            - scott
            - silverman
            - sheather_jones
            - isj
            - loo
            - lscv
      required:
      - labels
      - x
      additionalProperties: false
    Mixture:
      type: object
      properties:
        weights:
          type: array
          minItems: 1
          maxItems: 100
          description: Relative.
          examples:
          - - 3
            - 7
          items:
            type: number
            minimum: 0.0
        means:
          type: array
          minItems: 1
          maxItems: 100
          description: One for each weight.
          examples:
          - - 0
            - 2
          items:
            type: number
        sds:
          type: array
          minItems: 1
          maxItems: 100
          description: One for each weight.
          examples:
          - - 1
            - 0.5
          items:
            type: number
            exclusiveMinimum: 0.0
      required:
      - means
      - sds
      - weights
      additionalProperties: false
    MiseRequest:
      type: object
      properties:
        expires_in:
          type: integer
          minimum: 1
          maximum: 1000000000
          description: Delete it this many seconds after it ends. Otherwise it stays until it is deleted.
          examples:
          - 86400
        webhook:
          type: string
          maxLength: 2000
          description: A URL to tell when it ends. The operator must have allowed its host.
          examples:
          - https://lims.example/hook
        compensate:
          description: Undo spillover, before all else. `true` takes the FCS file's own matrix. A bare matrix is for the channels
            of that one, or for the columns of `x`, whichever it fits.
          examples:
          - true
          - columns:
            - CD4
            - CD8
            matrix:
            - - 1
              - 0.12
            - - 0.03
              - 1
          anyOf:
          - type: boolean
          - type: array
            minItems: 1
            maxItems: 256
            description: Row i holds the shares of dye i's signal that show in each detector.
            items:
              type: array
              minItems: 1
              maxItems: 256
              items:
                type: number
                minimum: -1000000.0
                maximum: 1000000.0
          - $ref: '#/components/schemas/Spillover'
        transform:
          description: One transform for all of `x`, or one for each named column, which may also be `y` or a column of `where`.
            Bandwidths, grids, `at` and results are then in transformed units. Rows that log10 cannot take are left out and
            counted.
          examples:
          - kind: arcsinh
            cofactor: 150
          - CD3:
              kind: logicle
            CD4:
              kind: log10
          anyOf:
          - type: object
            additionalProperties:
              $ref: '#/components/schemas/Transform'
          - $ref: '#/components/schemas/Transform'
        where:
          type: array
          minItems: 0
          maxItems: 100
          description: 'Keep the rows that meet all these conditions. They act last, so ranges and polygons are in the units
            that each column has by then: compensated, and transformed if `transform` covers that column. A single `transform`
            covers only `x`; other columns stay in the file''s units.'
          examples:
          - - column: FSC-A
              min: 30000
              max: 120000
            - column: well
              values:
              - A1
          items:
            $ref: '#/components/schemas/Gate'
        dataset:
          type: string
          minLength: 1
          maxLength: 64
          description: An uploaded dataset, whose columns the other fields then name.
          examples:
          - 5f0c8e4b1d7a42c39be60a17
        mixture:
          description: 'The true density: one of Marron and Wand''s fifteen, or your own.'
          anyOf:
          - type: string
            enum:
            - gaussian
            - skewed
            - strongly_skewed
            - kurtotic
            - outlier
            - bimodal
            - separated_bimodal
            - skewed_bimodal
            - trimodal
            - claw
            - double_claw
            - asymmetric_claw
            - asymmetric_double_claw
            - smooth_comb
            - discrete_comb
          - $ref: '#/components/schemas/Mixture'
        n:
          type: integer
          minimum: 1
          description: The size of the sample, unless `x` is given.
        x:
          description: A sample, whose own error is then given too. A list of numbers or of rows; with `dataset`, one or more
            column names.
          anyOf:
          - type: string
          - type: array
            minItems: 1
            maxItems: 4096
            items:
              type: string
          - anyOf:
            - type: array
              minItems: 1
              items:
                type: number
            - type: array
              minItems: 1
              items:
                type: array
                minItems: 1
                items:
                  type: number
                maxItems: 4096
            - $ref: '#/components/schemas/PackedArray'
        candidates:
          type: array
          minItems: 1
          maxItems: 1000
          description: The bandwidths at which to give the errors.
          examples:
          - - 0.1
            - 0.2
            - 0.4
          items:
            type: number
            exclusiveMinimum: 0.0
      required:
      - mixture
      additionalProperties: false
    RegressionRequest:
      type: object
      properties:
        expires_in:
          type: integer
          minimum: 1
          maximum: 1000000000
          description: Delete it this many seconds after it ends. Otherwise it stays until it is deleted.
          examples:
          - 86400
        webhook:
          type: string
          maxLength: 2000
          description: A URL to tell when it ends. The operator must have allowed its host.
          examples:
          - https://lims.example/hook
        compensate:
          description: Undo spillover, before all else. `true` takes the FCS file's own matrix. A bare matrix is for the channels
            of that one, or for the columns of `x`, whichever it fits.
          examples:
          - true
          - columns:
            - CD4
            - CD8
            matrix:
            - - 1
              - 0.12
            - - 0.03
              - 1
          anyOf:
          - type: boolean
          - type: array
            minItems: 1
            maxItems: 256
            description: Row i holds the shares of dye i's signal that show in each detector.
            items:
              type: array
              minItems: 1
              maxItems: 256
              items:
                type: number
                minimum: -1000000.0
                maximum: 1000000.0
          - $ref: '#/components/schemas/Spillover'
        transform:
          description: One transform for all of `x`, or one for each named column, which may also be `y` or a column of `where`.
            Bandwidths, grids, `at` and results are then in transformed units. Rows that log10 cannot take are left out and
            counted.
          examples:
          - kind: arcsinh
            cofactor: 150
          - CD3:
              kind: logicle
            CD4:
              kind: log10
          anyOf:
          - type: object
            additionalProperties:
              $ref: '#/components/schemas/Transform'
          - $ref: '#/components/schemas/Transform'
        where:
          type: array
          minItems: 0
          maxItems: 100
          description: 'Keep the rows that meet all these conditions. They act last, so ranges and polygons are in the units
            that each column has by then: compensated, and transformed if `transform` covers that column. A single `transform`
            covers only `x`; other columns stay in the file''s units.'
          examples:
          - - column: FSC-A
              min: 30000
              max: 120000
            - column: well
              values:
              - A1
          items:
            $ref: '#/components/schemas/Gate'
        dataset:
          type: string
          minLength: 1
          maxLength: 64
          description: An uploaded dataset, whose columns the other fields then name.
          examples:
          - 5f0c8e4b1d7a42c39be60a17
        grid:
          description: Where to evaluate, unless `at` is given.
          $ref: '#/components/schemas/Grid'
        at:
          description: 'Where to evaluate: at points, at each row of the data, or at each row of another dataset.'
          anyOf:
          - type: string
            enum:
            - data
          - $ref: '#/components/schemas/OtherDataset'
          - anyOf:
            - type: array
              minItems: 1
              items:
                type: number
            - type: array
              minItems: 1
              items:
                type: array
                minItems: 1
                items:
                  type: number
                maxItems: 4096
            - $ref: '#/components/schemas/PackedArray'
        x:
          description: The predictors. A list of numbers or of rows; with `dataset`, one or more column names.
          anyOf:
          - type: string
          - type: array
            minItems: 1
            maxItems: 4096
            items:
              type: string
          - anyOf:
            - type: array
              minItems: 1
              items:
                type: number
            - type: array
              minItems: 1
              items:
                type: array
                minItems: 1
                items:
                  type: number
                maxItems: 4096
            - $ref: '#/components/schemas/PackedArray'
        y:
          description: The response. One for each row; with `dataset`, a column's name.
          anyOf:
          - type: string
          - anyOf:
            - type: array
              minItems: 1
              items:
                type: number
            - $ref: '#/components/schemas/PackedArray'
        weights:
          description: Relative weights, where 0 is an absent row. One for each row; with `dataset`, a column's name.
          anyOf:
          - type: string
          - anyOf:
            - type: array
              minItems: 1
              items:
                type: number
            - $ref: '#/components/schemas/PackedArray'
        method:
          type: string
          default: loess
          enum:
          - nadaraya_watson
          - loess
          - knn
          description: The local mean, a local polynomial, or the mean of neighbours.
        degree:
          type: integer
          minimum: 0
          maximum: 2
          description: 'Of the polynomial of `loess`: 1 unless given.'
        bandwidth:
          description: The window as a width. Unless a window is given, chosen by leave-one-out.
          anyOf:
          - type: number
            exclusiveMinimum: 0.0
          - type: array
            minItems: 1
            maxItems: 4096
            items:
              type: number
              exclusiveMinimum: 0.0
          - type: string
            enum:
            - loo
        span:
          type: number
          maximum: 1.0
          description: The window as a share of the rows.
          examples:
          - 0.3
          exclusiveMinimum: 0.0
        k:
          description: 'For `knn`: how many neighbours. From a list, or with `auto`, leave-one-out chooses.'
          anyOf:
          - type: integer
            minimum: 1
          - type: array
            minItems: 1
            maxItems: 1000
            items:
              type: integer
              minimum: 1
          - type: string
            enum:
            - auto
        kernel:
          type: string
          enum:
          - gaussian
          - boxcar
          - epanechnikov
          - tricube
          - triangular
          - biweight
          - triweight
          - cosine
          - exponential
          description: h is the Gaussian's standard deviation, or a compact kernel's half-width.
        iterations:
          type: integer
          default: 0
          minimum: 0
          description: Robustness passes, which discount outliers in y.
        y_bandwidth:
          type: number
          minimum: 0.0
          description: In y's units. Its square is part of `variance`.
        include:
          type: array
          default: []
          minItems: 0
          maxItems: 16
          description: What else the result should hold.
          items:
            type: string
            enum:
            - band
            - slope
        confidence:
          type: number
          default: 0.95
          description: The level of `band`.
          exclusiveMinimum: 0.0
          exclusiveMaximum: 1.0
      required:
      - x
      - y
      additionalProperties: false
    JobList:
      type: object
      properties:
        next_cursor:
          type:
          - integer
          - 'null'
          description: Null on the last page.
        jobs:
          type: array
          items:
            $ref: '#/components/schemas/Job'
      required:
      - jobs
      - next_cursor
      additionalProperties: false
    Column:
      type: object
      properties:
        name:
          type: string
          description: The header, or an FCS channel's name.
          examples:
          - FL1-H
        label:
          type:
          - string
          - 'null'
          description: An FCS channel's label, or a table's unit.
          examples:
          - CD4 FITC
        type:
          type: string
          enum:
          - number
          - date
          - text
        missing:
          type: integer
          description: Cells that are empty or not finite.
          examples:
          - 0
        min:
          type:
          - number
          - 'null'
          description: The least value. A date is days since 1970.
          examples:
          - 1.0
        median:
          type:
          - number
          - 'null'
          description: The median. A date is days since 1970.
          examples:
          - 9.6
        max:
          type:
          - number
          - 'null'
          description: The greatest value. A date is days since 1970.
          examples:
          - 1000.0
        problem:
          type:
          - string
          - 'null'
          description: Why a text column was not read as numbers.
      required:
      - label
      - max
      - median
      - min
      - missing
      - name
      - type
      additionalProperties: false
    Dataset:
      type: object
      properties:
        id:
          type: string
          minLength: 1
          maxLength: 64
          description: Its name in paths.
          examples:
          - 5f0c8e4b1d7a42c39be60a17
        created_at:
          type:
          - string
          - 'null'
          format: date-time
          description: When it was accepted.
          examples:
          - '2027-01-04T06:00:00.125000+00:00'
        name:
          type: string
          description: The file's name.
          examples:
          - well_A1.fcs
        sha256:
          type: string
          description: Of the file as it was sent.
        rows:
          type: integer
          examples:
          - 13367
        columns:
          type: array
          items:
            $ref: '#/components/schemas/Column'
        spillover:
          description: An FCS file's own matrix.
          anyOf:
          - $ref: '#/components/schemas/Spillover'
          - type: 'null'
        warnings:
          type: array
          items:
            $ref: '#/components/schemas/Notice'
        options:
          type: object
          description: The options with which it was read.
          examples:
          - decimal: comma
          additionalProperties: {}
        tags:
          type: array
          minItems: 0
          maxItems: 32
          description: Names by which batches and schedules choose datasets.
          examples:
          - - plate-7
          items:
            type: string
            minLength: 1
            maxLength: 100
        expires_at:
          type:
          - string
          - 'null'
          format: date-time
          description: When it will be deleted, if that was asked for.
          examples:
          - '2027-01-04T06:00:00.125000+00:00'
        links:
          type: object
          description: Paths that belong to it.
          examples:
          - self: /v1/datasets/5f0c8e4b1d7a42c39be60a17
          additionalProperties:
            type: string
      required:
      - columns
      - created_at
      - expires_at
      - id
      - links
      - name
      - options
      - rows
      - sha256
      - spillover
      - tags
      - warnings
      additionalProperties: false
    DatasetList:
      type: object
      properties:
        next_cursor:
          type:
          - integer
          - 'null'
          description: Null on the last page.
        datasets:
          type: array
          items:
            $ref: '#/components/schemas/Dataset'
      required:
      - datasets
      - next_cursor
      additionalProperties: false
    Tags:
      type: object
      properties:
        tags:
          type: array
          minItems: 0
          maxItems: 32
          description: Names by which batches and schedules choose datasets.
          examples:
          - - plate-7
          items:
            type: string
            minLength: 1
            maxLength: 100
      required:
      - tags
      additionalProperties: false
    BatchRequest:
      type: object
      properties:
        expires_in:
          type: integer
          minimum: 1
          maximum: 1000000000
          description: Delete it this many seconds after it ends. Otherwise it stays until it is deleted.
          examples:
          - 86400
        webhook:
          type: string
          maxLength: 2000
          description: A URL to tell when it ends. The operator must have allowed its host.
          examples:
          - https://lims.example/hook
        kind:
          type: string
          enum:
          - bandwidth
          - density
          - histogram
          - knn
          - mise
          - regression
          description: The kind of job.
        request:
          type: object
          description: The request of that kind, less what `datasets` and `columns` supply.
          additionalProperties: {}
        datasets:
          type: array
          minItems: 1
          maxItems: 100000
          description: Each is the `dataset` in turn.
          items:
            type: string
            minLength: 1
            maxLength: 64
            description: A dataset.
            examples:
            - 5f0c8e4b1d7a42c39be60a17
        tag:
          type: string
          minLength: 1
          maxLength: 100
          description: 'In place of `datasets`: all that have this tag.'
          examples:
          - plate-7
        columns:
          type: array
          minItems: 1
          maxItems: 4096
          description: Each is `x` in turn.
          examples:
          - - CD4
            - - CD4
              - CD8
          items:
            anyOf:
            - type: string
            - type: array
              minItems: 1
              maxItems: 4096
              items:
                type: string
        split_by:
          type: string
          description: One job for each value of this column.
          examples:
          - well
        shared:
          type: array
          minItems: 0
          maxItems: 2
          description: 'What the items of one column have in common, so that they can be compared: a grid that covers all
            of theirs, and the median of the bandwidths that they would choose.'
          items:
            type: string
            enum:
            - grid
            - bandwidth
      required:
      - kind
      additionalProperties: false
    Counts:
      type: object
      properties:
        queued:
          type: integer
        running:
          type: integer
        succeeded:
          type: integer
        failed:
          type: integer
        canceled:
          type: integer
      required:
      - canceled
      - failed
      - queued
      - running
      - succeeded
      additionalProperties: false
    Item:
      type: object
      properties:
        id:
          type: string
          minLength: 1
          maxLength: 64
          description: The job, for /v1/jobs.
          examples:
          - 5f0c8e4b1d7a42c39be60a17
        dataset:
          type: string
          minLength: 1
          maxLength: 64
          description: The dataset.
          examples:
          - 5f0c8e4b1d7a42c39be60a17
        name:
          type: string
          description: That dataset's name.
          examples:
          - well_A1.fcs
        column:
          description: The job's `x`.
          examples:
          - CD4
          anyOf:
          - type: string
          - type: array
            minItems: 1
            maxItems: 4096
            items:
              type: string
        group:
          description: The value of `split_by`.
        status:
          type: string
          enum:
          - queued
          - running
          - succeeded
          - failed
          - canceled
          description: '`queued`, `running`, then one of the other three.'
        summary:
          type:
          - object
          - 'null'
          description: Its key numbers.
          examples:
          - n: 9812
            peaks: 2
          additionalProperties: {}
        error:
          anyOf:
          - $ref: '#/components/schemas/Problem'
          - type: 'null'
      required:
      - column
      - dataset
      - error
      - id
      - name
      - status
      - summary
      additionalProperties: false
    Batch:
      type: object
      properties:
        id:
          type: string
          minLength: 1
          maxLength: 64
          description: Its name in paths.
          examples:
          - 5f0c8e4b1d7a42c39be60a17
        created_at:
          type:
          - string
          - 'null'
          format: date-time
          description: When it was accepted.
          examples:
          - '2027-01-04T06:00:00.125000+00:00'
        kind:
          type: string
          enum:
          - bandwidth
          - density
          - histogram
          - knn
          - mise
          - regression
          description: The kind of job.
        status:
          type: string
          enum:
          - queued
          - running
          - succeeded
          - failed
          - canceled
          description: '`queued`, `running`, then one of the other three.'
        progress:
          type: number
          minimum: 0.0
          maximum: 1.0
          description: The share done.
          examples:
          - 0.4
        finished_at:
          type:
          - string
          - 'null'
          format: date-time
          description: When it ended.
          examples:
          - '2027-01-04T06:00:00.125000+00:00'
        expires_at:
          type:
          - string
          - 'null'
          format: date-time
          description: When it will be deleted, if that was asked for.
          examples:
          - '2027-01-04T06:00:00.125000+00:00'
        counts:
          description: How many items have each status.
          $ref: '#/components/schemas/Counts'
        schedule:
          type:
          - string
          - 'null'
          minLength: 1
          maxLength: 64
          description: The schedule that started it.
          examples:
          - 5f0c8e4b1d7a42c39be60a17
        links:
          type: object
          description: Paths that belong to it.
          examples:
          - self: /v1/batches/5f0c8e4b1d7a42c39be60a17
          additionalProperties:
            type: string
        jobs:
          type: array
          items:
            $ref: '#/components/schemas/Item'
      required:
      - counts
      - created_at
      - expires_at
      - finished_at
      - id
      - kind
      - links
      - progress
      - schedule
      - status
      additionalProperties: false
    BatchList:
      type: object
      properties:
        next_cursor:
          type:
          - integer
          - 'null'
          description: Null on the last page.
        batches:
          type: array
          items:
            $ref: '#/components/schemas/Batch'
      required:
      - batches
      - next_cursor
      additionalProperties: false
    ScheduleRequest:
      type: object
      properties:
        cron:
          type: string
          description: Minute, hour, day, month and weekday; then, if wanted, second.
          examples:
          - 0 6 * * mon-fri
        timezone:
          type: string
          default: UTC
          description: An IANA name.
          examples:
          - Europe/Berlin
        batch:
          $ref: '#/components/schemas/BatchRequest'
        only_new:
          type: boolean
          default: true
          description: Leave out the datasets that an earlier run has analysed.
      required:
      - batch
      - cron
      additionalProperties: false
    Schedule:
      type: object
      properties:
        cron:
          type: string
          description: Minute, hour, day, month and weekday; then, if wanted, second.
          examples:
          - 0 6 * * mon-fri
        timezone:
          type: string
          default: UTC
          description: An IANA name.
          examples:
          - Europe/Berlin
        batch:
          $ref: '#/components/schemas/BatchRequest'
        only_new:
          type: boolean
          default: true
          description: Leave out the datasets that an earlier run has analysed.
        id:
          type: string
          minLength: 1
          maxLength: 64
          description: Its name in paths.
          examples:
          - 5f0c8e4b1d7a42c39be60a17
        created_at:
          type:
          - string
          - 'null'
          format: date-time
          description: When it was accepted.
          examples:
          - '2027-01-04T06:00:00.125000+00:00'
        paused:
          type: boolean
        next_run_at:
          type:
          - string
          - 'null'
          format: date-time
          description: When it next falls due. Null while it is paused.
          examples:
          - '2027-01-04T06:00:00.125000+00:00'
        links:
          type: object
          description: Paths that belong to it.
          examples:
          - self: /v1/schedules/5f0c8e4b1d7a42c39be60a17
          additionalProperties:
            type: string
      required:
      - batch
      - created_at
      - cron
      - id
      - links
      - next_run_at
      - paused
      additionalProperties: false
    ScheduleList:
      type: object
      properties:
        next_cursor:
          type:
          - integer
          - 'null'
          description: Null on the last page.
        schedules:
          type: array
          items:
            $ref: '#/components/schemas/Schedule'
      required:
      - next_cursor
      - schedules
      additionalProperties: false
    Run:
      type: object
      properties:
        due_at:
          type:
          - string
          - 'null'
          format: date-time
          description: The time that it stands for. Null if it was run by hand.
          examples:
          - '2027-01-04T06:00:00.125000+00:00'
        started_at:
          type:
          - string
          - 'null'
          format: date-time
          description: When it ran.
          examples:
          - '2027-01-04T06:00:00.125000+00:00'
        batch:
          type:
          - string
          - 'null'
          minLength: 1
          maxLength: 64
          description: Null if there was nothing to analyse, or an error.
          examples:
          - 5f0c8e4b1d7a42c39be60a17
        left:
          type: integer
          description: New datasets for which the batch had no room. The next run takes them.
          examples:
          - 0
        error:
          description: Why no batch could start.
          anyOf:
          - $ref: '#/components/schemas/Problem'
          - type: 'null'
      required:
      - batch
      - due_at
      - error
      - left
      - started_at
      additionalProperties: false
    RunList:
      type: object
      properties:
        runs:
          type: array
          items:
            $ref: '#/components/schemas/Run'
      required:
      - runs
      additionalProperties: false
    ConversionRequest:
      type: object
      properties:
        transform:
          $ref: '#/components/schemas/Transform'
        values:
          type: array
          minItems: 1
          maxItems: 10000
          items:
            type: number
        inverse:
          type: boolean
          default: false
          description: From the transformed scale to the file's units.
      required:
      - transform
      - values
      additionalProperties: false
    Conversion:
      type: object
      properties:
        values:
          type: array
          description: Null for a value that has no place on the other scale.
          items:
            type:
            - number
            - 'null'
      required:
      - values
      additionalProperties: false
    Rules:
      type: object
      properties:
        silverman:
          type: number
        loo:
          type: number
        auto:
          type: number
        mise:
          type: number
      required:
      - auto
      - loo
      - mise
      - silverman
      additionalProperties: false
    DensityCurve:
      type: object
      properties:
        x:
          type: array
          description: Rising, and closer together where the density has fine detail.
          items:
            type:
            - number
            - 'null'
        density:
          type: array
          description: At each x.
          items:
            type:
            - number
            - 'null'
      required:
      - density
      - x
      additionalProperties: false
    Errors:
      type: object
      properties:
        bias2:
          type:
          - number
          - 'null'
        variance:
          type:
          - number
          - 'null'
        mise:
          type:
          - number
          - 'null'
        ise:
          type:
          - number
          - 'null'
      required:
      - bias2
      - ise
      - mise
      - variance
      additionalProperties: false
    ErrorCurves:
      type: object
      properties:
        h:
          type: array
          description: Evenly spaced in the logarithm.
          items:
            type:
            - number
            - 'null'
        bias2:
          type: array
          description: At each h.
          items:
            type:
            - number
            - 'null'
        variance:
          type: array
          description: At each h.
          items:
            type:
            - number
            - 'null'
        mise:
          type: array
          description: At each h.
          items:
            type:
            - number
            - 'null'
        ise:
          type: array
          description: At each h.
          items:
            type:
            - number
            - 'null'
      required:
      - bias2
      - h
      - ise
      - mise
      - variance
      additionalProperties: false
    Frame:
      type: object
      properties:
        h:
          type: number
          description: As given, or as `rule` chose it.
          examples:
          - 0.3
        rules:
          description: The h of each selector, and the h of least MISE.
          $ref: '#/components/schemas/Rules'
        sample:
          type: array
          description: In the order drawn.
          items:
            type:
            - number
            - 'null'
        truth:
          $ref: '#/components/schemas/DensityCurve'
        estimate:
          $ref: '#/components/schemas/DensityCurve'
        errors:
          description: At h, as in a `mise` job. Null if not finite.
          $ref: '#/components/schemas/Errors'
        curves:
          description: The same errors against h.
          $ref: '#/components/schemas/ErrorCurves'
      required:
      - curves
      - errors
      - estimate
      - h
      - rules
      - sample
      - truth
      additionalProperties: false
    Health:
      type: object
      properties:
        status:
          type: string
          example: ok
      required:
      - status
      additionalProperties: false
  responses:
    UNPROCESSABLE_ENTITY:
      description: The request or its data has no answer, or is over a limit.
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
          example:
            type: about:blank
            title: Unprocessable Entity
            status: 422
            detail: 'x/3: null is not a number.'
            errors:
            - pointer: /x/3
              detail: null is not a number.
    BAD_REQUEST:
      description: The body is malformed or cut short.
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
          example:
            type: about:blank
            title: Bad Request
            status: 400
            detail: The body cannot be read as JSON.
            errors: []
    UNAUTHORIZED:
      description: The API key is missing or wrong.
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
          example:
            type: about:blank
            title: Unauthorized
            status: 401
            detail: This service needs a valid API key.
            errors: []
    FORBIDDEN:
      description: 'With no API keys: a foreign Host, or another site''s page.'
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
          example:
            type: about:blank
            title: Forbidden
            status: 403
            detail: Requests from other sites' pages are refused.
            errors: []
    REQUEST_ENTITY_TOO_LARGE:
      description: The body is over its limit.
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
          example:
            type: about:blank
            title: Request Entity Too Large
            status: 413
            detail: The body's size in bytes is over the limit of 268,435,456 (PARZEN_MAX_JSON_BYTES). Upload a dataset.
            errors: []
    UNSUPPORTED_MEDIA_TYPE:
      description: The body is not JSON.
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
          example:
            type: about:blank
            title: Unsupported Media Type
            status: 415
            detail: 'Send JSON, with the header Content-Type: application/json.'
            errors: []
    TOO_MANY_REQUESTS:
      description: The queue is full. See `Retry-After`.
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
          example:
            type: about:blank
            title: Too Many Requests
            status: 429
            detail: The number of unfinished jobs is over the limit of 100,000 (PARZEN_MAX_QUEUE). Try again.
            errors: []
    SERVICE_UNAVAILABLE:
      description: Redis or the workers are not there. See `Retry-After`.
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
          example:
            type: about:blank
            title: Service Unavailable
            status: 503
            detail: Redis is not answering. Try again shortly.
            errors: []
    INSUFFICIENT_STORAGE:
      description: The store is full. Reads and deletes still work.
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
          example:
            type: about:blank
            title: Insufficient Storage
            status: 507
            detail: The store is full. Free space with DELETE.
            errors: []
    NOT_FOUND:
      description: There is no such thing, or it is another key's.
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
          example:
            type: about:blank
            title: Not Found
            status: 404
            detail: There is no job '5f0c8e4b1d7a42c39be60a17'. It may have been deleted, or have expired.
            errors: []
    CONFLICT:
      description: It is not in a state for that.
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
          example:
            type: about:blank
            title: Conflict
            status: 409
            detail: 'The job''s status is running. Wait for it with Prefer: wait.'
            errors: []
  securitySchemes:
    apiKey:
      type: http
      scheme: bearer
      description: Needed when the operator has set PARZEN_API_KEYS.
