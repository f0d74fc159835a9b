openapi: 3.1.0
info:
  title: divvy
  version: "1"
  license: {name: MIT, identifier: MIT}
  description: |
    The coordinator's routes. protocol.md says how a worker uses them, and what a result must hold.

    Every POST can be repeated safely. Readers must ignore keys that they do not know. Integers that
    can pass 2^53 are decimal strings.
servers:
  - url: http://127.0.0.1:8423
security: [{}, {token: []}] # reading takes a token only under `serve --private`
tags:
  - {name: status, description: The ledger as it is now. Each call takes the ledger's lock.}
  - {name: views, description: "Cached summaries, for clients that poll."}
  - {name: operator, description: These take the operator's token.}
  - {name: joining, description: "These take no token, even under `serve --private`."}
  - {name: worker, description: These take the operator's token or a volunteer's.}

paths:
  /healthz:
    get:
      operationId: health
      summary: Whether the ledger is working. It never waits, and answers 503 if it is stuck, full or missing
      tags: [status]
      security: []
      responses:
        "200":
          description: The ledger is working.
          content:
            application/json:
              schema: {type: object, required: [ok], properties: {ok: {const: true}}}
        default: {$ref: "#/components/responses/Error"}

  /metrics:
    get:
      operationId: metrics
      summary: The metrics that monitoring.md lists
      tags: [views]
      responses:
        "200":
          description: Prometheus's text format, version 0.0.4.
          content: {text/plain: {schema: {type: string}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/status:
    get:
      operationId: getStatus
      summary: Totals over all jobs
      tags: [status]
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/Status"}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/jobs:
    get:
      operationId: listJobs
      summary: The jobs, by id
      tags: [status]
      parameters:
        - $ref: "#/components/parameters/After"
        - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/JobPage"}}}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: addJob
      summary: Add a job, or find the same one
      tags: [operator]
      security: [{token: []}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Spec"}}}
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/AddedJob"}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/jobs/{id}:
    get:
      operationId: getJob
      summary: A job, with a page of its findings
      tags: [status]
      parameters:
        - $ref: "#/components/parameters/JobId"
        - $ref: "#/components/parameters/After"
        - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/JobDetail"}}}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: controlJob
      summary: Pause, resume or cancel a job, or set its priority
      tags: [operator]
      security: [{token: []}]
      parameters:
        - $ref: "#/components/parameters/JobId"
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/JobControl"}}}
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/JobDetail"}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/blobs:
    post:
      operationId: addBlobPage
      summary: Send a page of a job's input
      tags: [operator]
      security: [{token: []}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/BlobPage"}}}
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/BlobPlace"}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/blob-reads:
    post:
      operationId: readBlobPage
      summary: Fetch a page of a job's input
      tags: [worker]
      security: [{token: []}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/BlobPlace"}}}
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/BlobPage"}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/factors:
    get:
      operationId: listFactors
      summary: The factors, in the order found
      tags: [status]
      parameters:
        - $ref: "#/components/parameters/OneJob"
        - $ref: "#/components/parameters/After"
        - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/FactorPage"}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/smallest-factors:
    get:
      operationId: listSmallestFactors
      summary: Each offset's smallest factor, for a job with a window
      tags: [status]
      parameters:
        - $ref: "#/components/parameters/Job"
        - $ref: "#/components/parameters/After"
        - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/SmallestFactorPage"}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/numbers:
    get:
      operationId: listNumbers
      summary: Each number of the ledger's jobs, factored or not
      tags: [status]
      parameters:
        - $ref: "#/components/parameters/OneJob"
        - {name: from, in: query, description: The `next` of the page before., schema: {type: string}}
        - {name: limit, in: query, description: A page holds 1000 at most., schema: {type: integer, minimum: 1}}
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/NumberPage"}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/numbers/{name}:
    get:
      operationId: getNumber
      summary: All that the ledger knows about a number
      tags: [status]
      parameters:
        - {name: name, in: path, required: true, description: Such as M67 or 10^^10+23., schema: {type: string}}
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/NumberDetail"}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/rows:
    get:
      operationId: getRow
      summary: The findings and finished units of one row, such as one exponent
      tags: [status]
      security: [{token: []}]
      parameters:
        - $ref: "#/components/parameters/Job"
        - {name: row, in: query, required: true, schema: {type: integer, minimum: 1}}
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/Row"}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/workers:
    get:
      operationId: listWorkers
      summary: The devices, by id
      tags: [status]
      parameters:
        - $ref: "#/components/parameters/After"
        - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/WorkerPage"}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/volunteers:
    get:
      operationId: listVolunteers
      summary: The accounts, the operator's first
      tags: [status]
      parameters:
        - $ref: "#/components/parameters/After"
        - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/VolunteerPage"}}}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: addVolunteer
      summary: Add a volunteer, or give a revoked one a new token
      tags: [operator]
      security: [{token: []}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/NewVolunteer"}}}
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/Name"}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/revocations:
    post:
      operationId: revoke
      summary: Refuse a volunteer's token, and end its leases
      tags: [operator]
      security: [{token: []}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Name"}}}
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/Name"}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/pardons:
    post:
      operationId: pardon
      summary: End the quarantine of an account and its devices
      tags: [operator]
      security: [{token: []}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Name"}}}
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/Name"}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/invites:
    get:
      operationId: listInvites
      summary: The links by which strangers may join
      tags: [operator]
      security: [{token: []}]
      parameters:
        - $ref: "#/components/parameters/After"
        - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/InvitePage"}}}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: addInvite
      summary: Make a link
      tags: [operator]
      security: [{token: []}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/NewInvite"}}}
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/Invite"}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/invite-revocations:
    post:
      operationId: revokeInvite
      summary: Revoke a link, and perhaps its accounts
      tags: [operator]
      security: [{token: []}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/InviteRevocation"}}}
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/RevokedInvite"}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/invite-checks:
    post:
      operationId: checkInvite
      summary: Ask whether a link is still good. It answers 403, with the cause, if not
      tags: [joining]
      security: []
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/InviteSecret"}}}
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/Invite"}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/joins:
    post:
      operationId: join
      summary: Make an account by a link
      tags: [joining]
      security: []
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Joining"}}}
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/Joined"}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/about:
    get:
      operationId: about
      summary: The search's title, description, contact and packages
      tags: [joining]
      security: []
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/About"}}}
        default: {$ref: "#/components/responses/Error"}

  /downloads/{name}:
    get:
      operationId: download
      summary: A package, or as SHA256SUMS the list of their checksums
      tags: [joining]
      security: []
      parameters:
        - {name: name, in: path, required: true, schema: {type: string}}
      responses:
        "200":
          description: OK
          content: {application/octet-stream: {}, text/plain: {}}
        default: {$ref: "#/components/responses/Error"}

  /v1/allowances:
    post:
      operationId: allow
      summary: Set how long, and how much, a volunteer may lease offline
      tags: [operator]
      security: [{token: []}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Allowance"}}}
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/Allowance"}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/reopenings:
    post:
      operationId: reopen
      summary: Withdraw the results that match, and open their units again
      tags: [operator]
      security: [{token: []}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Reopening"}}}
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/Reopened"}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/snapshots:
    post:
      operationId: makeSnapshot
      summary: Have a copy of the ledger made, to fetch
      tags: [operator]
      security: [{token: []}]
      requestBody:
        required: true
        content: {application/json: {schema: {type: object}}}
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/Snapshot"}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/snapshot-reads:
    post:
      operationId: readSnapshot
      summary: Fetch up to 512 KiB of that copy, as a blob of one page
      tags: [operator]
      security: [{token: []}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/SnapshotPlace"}}}
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/BlobPage"}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/leases:
    post:
      operationId: lease
      summary: Ask for a unit
      tags: [worker]
      security: [{token: []}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/LeaseRequest"}}}
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/LeaseReply"}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/heartbeats:
    post:
      operationId: heartbeat
      summary: Renew leases
      tags: [worker]
      security: [{token: []}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Heartbeat"}}}
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/LostLeases"}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/results:
    post:
      operationId: report
      summary: Hand in a unit, or its first part
      tags: [worker]
      security: [{token: []}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Result"}}}
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/Verdict"}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/offline-leases:
    post:
      operationId: leaseOffline
      summary: Ask for a unit that takes no heartbeats
      tags: [worker]
      security: [{token: []}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/OfflineLeaseRequest"}}}
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/LeaseReply"}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/offline-results:
    post:
      operationId: reportOffline
      summary: Hand in a unit that was leased offline
      tags: [worker]
      security: [{token: []}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/OfflineResult"}}}
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/Verdict"}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/views/summary:
    get:
      operationId: viewSummary
      summary: Totals, and the rate of each search
      tags: [views]
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/SummaryView"}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/views/jobs:
    get:
      operationId: viewJobs
      summary: Ten jobs, starting with those that are being worked on
      tags: [views]
      parameters:
        - $ref: "#/components/parameters/OneJob"
        - $ref: "#/components/parameters/Match"
        - $ref: "#/components/parameters/Skip"
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/JobsView"}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/views/trouble:
    get:
      operationId: viewTrouble
      summary: Whatever needs the operator
      tags: [views]
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/TroubleView"}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/views/job:
    get:
      operationId: viewJob
      summary: One job, with its levels, its window and its parked spans
      tags: [views]
      parameters:
        - $ref: "#/components/parameters/Job"
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/JobView"}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/views/offsets:
    get:
      operationId: viewOffsets
      summary: Fifty offsets of a job's window, each with its smallest factor from any job
      tags: [views]
      parameters:
        - $ref: "#/components/parameters/Job"
        - $ref: "#/components/parameters/Skip"
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/OffsetsView"}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/views/numbers:
    get:
      operationId: viewNumbers
      summary: The number that a text names, or each number of any job that has it as its exponent
      tags: [views]
      parameters:
        - $ref: "#/components/parameters/Match"
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/NumbersView"}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/views/volunteer:
    get:
      operationId: viewVolunteer
      summary: One account's credit in each search
      tags: [views]
      parameters:
        - {name: volunteer, in: query, required: true, schema: {type: string}}
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/VolunteerView"}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/views/map:
    get:
      operationId: viewMap
      summary: A job's coverage map
      tags: [views]
      parameters:
        - $ref: "#/components/parameters/Job"
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/MapView"}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/views/history:
    get:
      operationId: viewHistory
      summary: The work that was accepted, over time
      tags: [views]
      parameters:
        - {name: span, in: query, schema: {enum: [hour, day, month, year], default: hour}}
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/HistoryView"}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/views/findings:
    get:
      operationId: viewFindings
      summary: Ten findings of any list, the newest first
      tags: [views]
      parameters:
        - {name: volunteer, in: query, description: Only those of this account., schema: {type: string}}
        - {name: list, in: query, description: "Only this list. `notable` is every list but the composites, and `verdicts` every list but those of factors.", schema: {type: string}}
        - {name: upto, in: query, description: "Only those up to this id, so that later pages hold still.", schema: {type: integer}}
        - {name: id, in: query, description: "Only this finding, whole.", schema: {type: integer}}
        - $ref: "#/components/parameters/OneJob"
        - $ref: "#/components/parameters/Match"
        - $ref: "#/components/parameters/Skip"
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/FindingsView"}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/views/workers:
    get:
      operationId: viewWorkers
      summary: Ten devices. Those in trouble come first, and then the fastest
      tags: [views]
      parameters:
        - {name: volunteer, in: query, description: Only those of this account., schema: {type: string}}
        - $ref: "#/components/parameters/Match"
        - $ref: "#/components/parameters/Skip"
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/WorkersView"}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/views/volunteers:
    get:
      operationId: viewVolunteers
      summary: Ten accounts, by their credit
      tags: [views]
      parameters:
        - {name: search, in: query, description: The search whose work ranks the accounts. By default their units do., schema: {type: string}}
        - {name: week, in: query, description: With 1 only the last week counts., schema: {enum: [0, 1]}}
        - $ref: "#/components/parameters/Match"
        - $ref: "#/components/parameters/Skip"
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/VolunteersView"}}}
        default: {$ref: "#/components/responses/Error"}

components:
  securitySchemes:
    token: {type: http, scheme: bearer}

  parameters:
    After:
      {name: after, in: query, description: The `next` of the page before., schema: {type: integer, minimum: 0}}
    Limit:
      {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 10000, default: 1000}}
    Skip:
      {name: skip, in: query, description: The `next` of the page before., schema: {type: integer, minimum: 0}}
    Match:
      {name: match, in: query, description: Only the rows with this text., schema: {type: string}}
    OneJob:
      {name: job, in: query, description: Only this job., schema: {type: integer, minimum: 1}}
    Job:
      {name: job, in: query, required: true, schema: {type: integer, minimum: 1}}
    JobId:
      {name: id, in: path, required: true, schema: {type: integer, minimum: 1}}

  responses:
    Error:
      description: |
        Nothing has changed. 400: a bad value. 401: no token, or a wrong one. 403: the operator's
        route, a quarantined worker, or a link that is no good. 404: no such route, job or lease. 409: at odds with what is
        stored. 413: a body over 1 MiB. 429 and 503: try again after `Retry-After` seconds.
      content:
        application/json:
          schema: {type: object, required: [error], properties: {error: {type: string}}}

  schemas:
    Key: {type: string, pattern: "^[0-9a-f]{32}$"}

    Decimal: {type: string, pattern: "^-?[0-9]+$"}

    Point: {type: string, pattern: "^[0-9]+:[0-9]+$", description: "A place in a job, as ROW:COLUMN."}

    Time: {type: string, format: date-time, pattern: "^[0-9-]{10}T[0-9:]{8}Z$"}

    Label: {type: string, description: "Under 128 bytes. A user chose it, so show it as text and never as markup."}

    BySearch:
      {type: object, additionalProperties: {type: number}, description: "Work, in each search's unit."}

    Next: {type: [integer, "null"], description: "What to ask with for the next page, if there is one."}

    Spec:
      description: A job. Its other keys are its search's, as protocol.md gives them.
      type: object
      required: [search]
      properties:
        search:
          type: string
          description: mersenne, wagstaff, fibonacci, fermat, double-mersenne, trimod, fibonacci-primes or determinant.
      additionalProperties: true
      examples:
        - {search: mersenne, exponents: ["67", "100:200"], bits: "1:40", stop_after_factor: false}
        - {search: wagstaff, exponents: ["29"], bits: "1:20"}
        - {search: fibonacci, exponents: ["19"], k: "1:1e6"}
        - {search: fermat, exponents: ["30:221"], k: "1:1e9", depths: {"42": "1e6"}, factors: ["641"]}
        - {search: double-mersenne, exponents: ["127"], bits: "184:185"}
        - {search: trimod, primes: "0:1e9", tower: 10^^10, offset: "-100:100"}
        - {search: fibonacci-primes, indices: "0:10000"}

    AddedJob:
      type: object
      required: [id, created]
      properties:
        id: {type: integer}
        created: {type: boolean, description: False if the job already existed.}

    BlobPlace:
      type: object
      required: [hash, page]
      properties:
        hash: {type: string, pattern: "^[0-9a-f]{64}$", description: The whole blob's 32-byte BLAKE2b.}
        page: {type: integer, description: From 0. A page holds 512 KiB.}

    BlobPage:
      allOf:
        - $ref: "#/components/schemas/BlobPlace"
        - type: object
          required: [size, bytes]
          properties:
            size: {type: integer, description: The size of the whole blob.}
            bytes: {type: string, contentEncoding: base64}

    JobControl:
      type: object
      properties:
        state: {enum: [active, paused, cancelled]}
        priority: {type: integer, minimum: -1000000, maximum: 1000000}
      minProperties: 1

    Status:
      type: object
      required: [version, job_count, jobs_complete, units_done, units_leased, workers_busy, factor_count,
        distinct_factor_count]
      properties:
        version: {type: string}
        job_count: {type: integer}
        jobs_complete: {type: integer}
        units_done: {type: integer}
        units_leased: {type: integer}
        workers_busy: {type: integer}
        factor_count: {type: integer}
        distinct_factor_count: {type: integer, description: A factor that several jobs list counts once.}

    Job:
      description: command-line.md gives the meaning of each key.
      type: object
      required: [id, search, title, complete, state, priority, canary, progress, double_checked, unconfirmed,
        work, work_done, work_reused, work_checked, rate, eta_seconds, factor_count, last_factor_id,
        ringers_found, checks_waiting, units_done, units_leased, units_parked, units_rejected, units_reopened,
        units_unchecked, added_at, finished_at, work_checked_by_same_link]
      properties:
        id: {type: integer}
        search: {type: string}
        title: {type: string}
        complete: {type: boolean}
        state: {enum: [active, paused, cancelled]}
        priority: {type: integer}
        canary: {$ref: "#/components/schemas/Decimal"}
        progress: {type: number, minimum: 0, maximum: 1}
        double_checked: {type: number, minimum: 0, maximum: 1}
        unconfirmed: {type: number, minimum: 0, maximum: 1}
        work: {type: number}
        work_done: {type: number}
        work_reused: {type: number}
        work_checked: {type: number}
        rate: {type: number}
        eta_seconds: {type: [number, "null"]}
        factor_count: {type: integer}
        last_factor_id: {type: integer}
        ringers_found: {type: integer}
        checks_waiting: {type: integer}
        units_done: {type: integer}
        units_leased: {type: integer}
        units_parked: {type: integer}
        units_rejected: {type: integer}
        units_reopened: {type: integer}
        units_unchecked: {type: integer}
        added_at: {$ref: "#/components/schemas/Time"}
        finished_at: {oneOf: [{$ref: "#/components/schemas/Time"}, {type: "null"}]}
        work_checked_by_same_link: {type: number}

    JobPage:
      type: object
      required: [jobs, next]
      properties:
        jobs: {type: array, items: {$ref: "#/components/schemas/Job"}}
        next: {$ref: "#/components/schemas/Next"}

    JobDetail:
      allOf:
        - $ref: "#/components/schemas/Job"
        - type: object
          required: [spec, factors, other_factors, primes, parked, next]
          properties:
            spec: {$ref: "#/components/schemas/Spec"}
            factors: {type: array, items: {$ref: "#/components/schemas/Factor"}}
            other_factors: {type: array, items: {$ref: "#/components/schemas/Factor"}}
            primes: {type: array, items: {type: string}}
            probable_primes: {type: array, items: {type: string}}
            composites: {type: array, items: {$ref: "#/components/schemas/Composite"}}
            determinants:
              {type: array, items: {type: string}, description: An integer or a fraction for each matrix.}
            known_factors: {type: array, items: {$ref: "#/components/schemas/Factor"}}
            levels: {type: array, items: {$ref: "#/components/schemas/Level"}}
            numbers_ended: {type: integer}
            offsets: {$ref: "#/components/schemas/Offsets"}
            parked: {type: array, items: {$ref: "#/components/schemas/ParkedSpan"}}
            next: {$ref: "#/components/schemas/Next"}

    Offsets:
      description: For a job with a window.
      type: object
      required: [count, without_factor, first_without_factor, searched, without_factor_in_job]
      properties:
        count: {$ref: "#/components/schemas/Decimal"}
        without_factor: {$ref: "#/components/schemas/Decimal"}
        first_without_factor: {type: array, items: {$ref: "#/components/schemas/Decimal"}}
        searched: {$ref: "#/components/schemas/Ranges"}
        without_factor_in_job: {$ref: "#/components/schemas/Decimal"}

    Level:
      type: object
      required: [bits, numbers]
      properties:
        bits: {type: integer}
        numbers: {type: integer}

    Ranges:
      description: Ranges of divisors that have been searched, in order.
      type: array
      items:
        type: object
        required: [from, below]
        properties:
          from: {$ref: "#/components/schemas/Decimal"}
          below: {$ref: "#/components/schemas/Decimal"}
          search: {type: string, description: "The search that covered the range, if it is not the number's own."}
          row_name: {type: string, description: "N or P, for a Fermat or double Mersenne number."}
          row: {type: integer, description: The range holds only the candidates of this N or P.}
          k_from: {$ref: "#/components/schemas/Decimal"}
          k_below: {$ref: "#/components/schemas/Decimal"}

    Bound: {oneOf: [{$ref: "#/components/schemas/Decimal"}, {type: "null"}]}

    Finder:
      {oneOf: [{$ref: "#/components/schemas/Label"}, {type: "null"}], description: Whose result first brought a finding.}

    Number:
      description: command-line.md gives the meaning of each key.
      type: object
      required: [number, search, searched_below, searched_bits, imported_below, imported_bits, reached_below,
        reached_bits, factors, searched]
      properties:
        number: {type: string}
        search: {type: string}
        searched_below: {$ref: "#/components/schemas/Bound"}
        searched_bits: {type: [number, "null"]}
        imported_below: {$ref: "#/components/schemas/Bound"}
        imported_bits: {type: [number, "null"]}
        reached_below: {$ref: "#/components/schemas/Bound"}
        reached_bits: {type: [number, "null"]}
        factors: {type: array, items: {$ref: "#/components/schemas/FactorOfNumber"}}
        searched: {$ref: "#/components/schemas/Ranges"}
        imported: {$ref: "#/components/schemas/Ranges"}

    FactorOfNumber:
      type: object
      required: [factor, volunteer, worker, found_at, imported]
      properties:
        factor: {$ref: "#/components/schemas/Decimal"}
        volunteer: {$ref: "#/components/schemas/Finder"}
        worker: {$ref: "#/components/schemas/Finder"}
        found_at: {oneOf: [{$ref: "#/components/schemas/Time"}, {type: "null"}]}
        imported: {type: boolean}

    NumberDetail:
      allOf:
        - $ref: "#/components/schemas/Number"
        - type: object
          required: [prime, jobs_to_come]
          properties:
            prime: {type: boolean}
            jobs_to_come:
              type: array
              items:
                type: object
                required: [id, title, state]
                properties:
                  id: {type: integer}
                  title: {type: string}
                  state: {enum: [active, paused]}

    NumberPage:
      type: object
      required: [numbers, next]
      properties:
        numbers: {type: array, items: {$ref: "#/components/schemas/Number"}}
        next: {type: [string, "null"]}

    Snapshot:
      type: object
      required: [snapshot, size]
      properties:
        snapshot: {$ref: "#/components/schemas/Key"}
        size: {type: integer}

    SnapshotPlace:
      type: object
      required: [snapshot, offset]
      properties:
        snapshot: {$ref: "#/components/schemas/Key"}
        offset: {type: integer, minimum: 0}

    ParkedSpan:
      type: object
      required: [begin, end, reason]
      properties:
        begin: {$ref: "#/components/schemas/Point"}
        end: {$ref: "#/components/schemas/Point"}
        reason: {type: string}

    Factor:
      type: object
      required: [number, factor]
      properties:
        number: {type: string}
        factor: {$ref: "#/components/schemas/Decimal"}
        offset: {$ref: "#/components/schemas/Decimal", description: "For a tower, the offset that is added to it."}
        composite: {const: true, description: For a divisor that could not be split.}

    Composite:
      description: A composite has one of the last three keys.
      type: object
      required: [number]
      properties:
        number: {type: string}
        factor: {$ref: "#/components/schemas/Decimal"}
        residue: {type: string}
        algebraic_factor: {type: string}

    FoundFactor:
      allOf:
        - $ref: "#/components/schemas/Factor"
        - type: object
          required: [id, job, found_at, volunteer, worker]
          properties:
            id: {type: integer}
            job: {type: integer}
            volunteer: {$ref: "#/components/schemas/Finder"}
            worker: {$ref: "#/components/schemas/Finder"}
            found_at: {$ref: "#/components/schemas/Time"}

    FactorPage:
      type: object
      required: [factors, next]
      properties:
        factors: {type: array, items: {$ref: "#/components/schemas/FoundFactor"}}
        next: {$ref: "#/components/schemas/Next"}

    SmallestFactor:
      allOf:
        - $ref: "#/components/schemas/Factor"
        - type: object
          required: [factor_count]
          properties:
            factor_count: {type: integer}

    SmallestFactorPage:
      type: object
      required: [smallest_factors, next]
      properties:
        smallest_factors: {type: array, items: {$ref: "#/components/schemas/SmallestFactor"}}
        next: {$ref: "#/components/schemas/Next"}

    Entry: {type: [object, string], description: "A finding, as it appears in its list of the job's status."}

    Row:
      type: object
      required: [spec, settled, findings, setups, last_lease, done_at]
      properties:
        spec: {$ref: "#/components/schemas/Spec"}
        settled: {type: boolean, description: "No part of the row is open, leased or parked."}
        findings: {type: array, items: {$ref: "#/components/schemas/RowFinding"}}
        setups: {type: array, items: {$ref: "#/components/schemas/Setup"}}
        last_lease: {type: integer}
        done_at: {type: integer, description: In Unix time.}

    RowFinding:
      type: object
      required: [list, entry, ends_row]
      properties:
        list: {type: string}
        entry: {$ref: "#/components/schemas/Entry"}
        ends_row: {type: boolean}

    Setup:
      type: object
      required: [device, model, build]
      properties:
        device: {$ref: "#/components/schemas/Label"}
        model: {$ref: "#/components/schemas/Label"}
        build: {$ref: "#/components/schemas/Label"}

    Worker:
      type: object
      required: [id, name, volunteer, device, model, seen_at, units_done, units_leased, seconds, rate,
        quarantine, credit]
      properties:
        id: {type: integer}
        name: {$ref: "#/components/schemas/Label"}
        volunteer: {$ref: "#/components/schemas/Label"}
        device: {$ref: "#/components/schemas/Label"}
        model: {$ref: "#/components/schemas/Label"}
        seen_at: {$ref: "#/components/schemas/Time", description: To the minute.}
        units_done: {type: integer}
        units_leased: {type: integer}
        seconds: {type: number}
        rate: {type: number}
        quarantine: {type: [string, "null"], description: The reason.}
        credit: {$ref: "#/components/schemas/BySearch"}

    WorkerPage:
      type: object
      required: [workers, next]
      properties:
        workers: {type: array, items: {$ref: "#/components/schemas/Worker"}}
        next: {$ref: "#/components/schemas/Next"}

    Volunteer:
      type: object
      required: [id, name, revoked, quarantine, most_leases, units_done, units_leased, workers,
        workers_quarantined, credit, invite, rank, work, ghz_days, finds, week_work, week_ghz_days, week_finds]
      properties:
        id: {type: integer}
        name: {$ref: "#/components/schemas/Label"}
        revoked: {type: boolean}
        quarantine: {type: [string, "null"], description: The reason.}
        most_leases: {type: [integer, "null"]}
        units_done: {type: integer}
        units_leased: {type: integer}
        workers: {type: integer}
        workers_quarantined: {type: integer}
        credit: {$ref: "#/components/schemas/BySearch"}
        invite: {type: [integer, "null"], description: "The link that made the account."}
        rank: {type: [integer, "null"], description: "As on the dashboard."}
        work: {type: number, description: "In the search that ranks."}
        ghz_days: {type: number}
        finds: {type: integer}
        week_work: {type: number}
        week_ghz_days: {type: number}
        week_finds: {type: integer}

    VolunteerPage:
      type: object
      required: [volunteers, next]
      properties:
        volunteers: {type: array, items: {$ref: "#/components/schemas/Volunteer"}}
        next: {$ref: "#/components/schemas/Next"}

    Name:
      type: object
      required: [name]
      properties:
        name: {$ref: "#/components/schemas/Label"}

    NewVolunteer:
      allOf:
        - $ref: "#/components/schemas/Name"
        - type: object
          required: [token_hash]
          properties:
            token_hash: {$ref: "#/components/schemas/Key", description: The token's 16-byte BLAKE2b.}
            leases: {type: integer, minimum: 1, default: 32}

    Allowance:
      allOf:
        - $ref: "#/components/schemas/Name"
        - type: object
          properties:
            days: {type: number, minimum: 0, maximum: 365}
            share: {type: number, exclusiveMinimum: 0, maximum: 1, description: The share of any one job's work.}

    Reopening:
      description: At least one of the first four keys is required.
      type: object
      properties:
        volunteer: {$ref: "#/components/schemas/Label"}
        model: {$ref: "#/components/schemas/Label"}
        driver: {$ref: "#/components/schemas/Label"}
        build: {$ref: "#/components/schemas/Label"}
        job: {type: integer}
        after: {type: integer, description: The `next` of the reply before.}
        last: {type: integer, description: The `last` of the reply before.}
      additionalProperties: false

    Reopened:
      type: object
      required: [reopened, last, next]
      properties:
        reopened: {type: integer}
        last: {type: integer}
        next: {$ref: "#/components/schemas/Next"}

    LeaseRequest:
      type: object
      required: [identity, session, name, device, model, build, rates, holding]
      properties:
        identity: {$ref: "#/components/schemas/Key", description: The same across restarts.}
        session: {$ref: "#/components/schemas/Key", description: New at each start.}
        name: {$ref: "#/components/schemas/Label"}
        device: {$ref: "#/components/schemas/Label"}
        model: {$ref: "#/components/schemas/Label"}
        driver: {$ref: "#/components/schemas/Label"}
        build: {$ref: "#/components/schemas/Label"}
        rates:
          {$ref: "#/components/schemas/BySearch", description: "The searches that the device can run, with its work a second, or 0."}
        holding:
          {type: array, items: {$ref: "#/components/schemas/Key"}, description: The leases that the device knows it has.}
        job: {type: integer}

    OfflineLeaseRequest:
      allOf:
        - $ref: "#/components/schemas/LeaseRequest"
        - type: object
          required: [lease, work, seconds]
          properties:
            lease: {$ref: "#/components/schemas/Key", description: The id that the lease will have.}
            work: {type: number, description: The unit's size.}
            seconds: {type: number, description: The deadline.}

    LeaseReply:
      type: object
      required: [lease]
      properties:
        lease: {oneOf: [{$ref: "#/components/schemas/Lease"}, {type: "null"}]}
        idle:
          {type: boolean, description: "With no lease: whether nothing that the device could run is leased either, except offline."}
        capped: {const: true, description: The device or its account holds as many leases as it may.}
        newer_version: {type: string, description: "The coordinator's version, if it is newer than the worker's build."}

    Lease:
      type: object
      required: [id, job, spec, begin, end, tags, heartbeat_seconds]
      properties:
        id: {$ref: "#/components/schemas/Key"}
        job: {type: integer}
        spec: {$ref: "#/components/schemas/Spec"}
        begin: {$ref: "#/components/schemas/Point"}
        end: {$ref: "#/components/schemas/Point"}
        tags: {$ref: "#/components/schemas/Tags"}
        heartbeat_seconds: {type: number}

    Tags:
      type: object
      required: [width, slots]
      properties:
        width: {type: integer}
        slots: {type: array, items: {$ref: "#/components/schemas/Decimal"}, minItems: 16, maxItems: 16}

    Heartbeat:
      type: object
      required: [leases]
      properties:
        leases: {type: array, items: {$ref: "#/components/schemas/Pulse"}}

    Pulse:
      type: object
      required: [id, work, rate]
      properties:
        id: {$ref: "#/components/schemas/Key"}
        work: {type: number}
        rate: {type: number}

    LostLeases:
      type: object
      required: [lost]
      properties:
        lost: {type: array, items: {$ref: "#/components/schemas/Key"}}

    Result:
      type: object
      required: [lease, reached, canary, seconds, hits]
      properties:
        lease: {$ref: "#/components/schemas/Key"}
        reached: {$ref: "#/components/schemas/Point"}
        canary: {$ref: "#/components/schemas/Decimal"}
        seconds: {type: number}
        hits: {type: array, maxItems: 10000, items: {type: string, pattern: "^[0-9]+:[0-9]+:[0-9]+$"}}
        failure: {$ref: "#/components/schemas/Label", description: Why its device broke down.}
        wants_summary: {type: boolean}

    OfflineResult:
      allOf:
        - $ref: "#/components/schemas/Result"
        - type: object
          required: [model, driver, build]
          properties:
            model: {$ref: "#/components/schemas/Label"}
            driver: {$ref: "#/components/schemas/Label"}
            build: {$ref: "#/components/schemas/Label"}

    Verdict:
      type: object
      required: [lease, outcome, reason]
      properties:
        lease: {$ref: "#/components/schemas/Key"}
        outcome: {enum: [accepted, rejected, released, unproven, superseded]}
        reason: {type: string}
        summary: {$ref: "#/components/schemas/ResultSummary"}

    View:
      type: object
      required: [as_of]
      properties:
        as_of: {type: integer, description: "When the view was made, in Unix time."}

    SummaryView:
      allOf:
        - $ref: "#/components/schemas/View"
        - type: object
          required: [version, factor_count, distinct_factor_count, factors_unannounced, volunteers, units_done,
            units_leased, units_parked, results_accepted, results_rejected, jobs, workers, searches,
            volunteers_quarantined, credit_search]
          properties:
            version: {type: string}
            factor_count: {type: integer}
            distinct_factor_count: {type: integer}
            factors_unannounced: {type: integer}
            volunteers: {type: integer}
            units_done: {type: integer}
            units_leased: {type: integer}
            units_parked: {type: integer}
            results_accepted: {type: integer}
            results_rejected: {type: integer}
            jobs: {$ref: "#/components/schemas/JobCounts"}
            workers: {$ref: "#/components/schemas/WorkerCounts"}
            searches:
              {type: array, items: {$ref: "#/components/schemas/SearchRate"}, description: "The searches that have a job, the busiest first."}
            volunteers_quarantined: {type: integer}
            credit_search: {type: string, description: "The search that ranks the volunteers unless another is chosen."}

    JobCounts:
      type: object
      required: [active, paused, cancelled, complete]
      properties:
        active: {type: integer}
        paused: {type: integer}
        cancelled: {type: integer}
        complete: {type: integer}

    WorkerCounts:
      type: object
      required: [working, idle, away, quarantined, revoked, silent]
      properties:
        working: {type: integer, description: Devices that hold a lease.}
        idle: {type: integer, description: Devices that have called in the last five minutes.}
        away: {type: integer}
        quarantined: {type: integer}
        revoked: {type: integer}
        silent: {type: integer, description: "Devices that stopped calling in the middle of a unit."}

    SearchRate:
      type: object
      required: [search, unit, rate, work_done, workers, ghz_days, ghz_days_a_day]
      properties:
        search: {type: string}
        unit: {type: string}
        rate: {type: number}
        work_done: {type: number}
        workers: {type: integer}
        ghz_days: {type: number}
        ghz_days_a_day: {type: number}

    JobsView:
      allOf:
        - $ref: "#/components/schemas/View"
        - type: object
          required: [jobs, next, total]
          properties:
            jobs: {type: array, items: {$ref: "#/components/schemas/JobRow"}}
            next: {$ref: "#/components/schemas/Next"}
            total: {type: integer, description: "The rows of all pages. It is 0 on a page past the last."}

    JobRow:
      allOf:
        - $ref: "#/components/schemas/Job"
        - type: object
          required: [unit, ghz_days_per_work, found, checks_leased, exact]
          properties:
            unit: {type: string, description: The unit in which the job's work is counted.}
            ghz_days_per_work: {type: number, description: "GIMPS's credit, or 0."}
            found: {type: array, items: {$ref: "#/components/schemas/FoundCount"}}
            checks_leased: {type: integer, description: "Second runs that are out."}
            exact: {type: boolean, description: "The text that was asked for names this row."}

    FoundCount:
      type: object
      required: [noun, count, list]
      properties:
        noun: {type: string}
        count: {type: integer}
        list: {type: string}

    MapView:
      allOf:
        - $ref: "#/components/schemas/View"
        - type: object
          required: [job, band_axis, slice_axis, edges, tick_every, bands]
          properties:
            job: {type: integer}
            band_axis: {type: string}
            slice_axis: {type: string}
            edges: {type: array, items: {type: string}, description: "The edges between a band's cells, with both ends."}
            tick_every: {type: integer, description: How many cells lie between the edges worth printing.}
            bands: {type: array, items: {$ref: "#/components/schemas/Band"}}

    Band:
      type: object
      required: [first, last, cells]
      properties:
        first: {type: string}
        last: {type: [string, "null"], description: Null if the band has one row.}
        cells: {type: array, items: {$ref: "#/components/schemas/Cell"}}

    Cell:
      {type: [array, "null"], items: {type: integer}, minItems: 5, maxItems: 5, description: "Thousandths: double-checked, done, parked, leased, open. Null outside the job."}

    HistoryView:
      allOf:
        - $ref: "#/components/schemas/View"
        - type: object
          required: [begin, period_seconds, periods, work, worked]
          properties:
            begin:
              {type: integer, description: "The start of the first period, in Unix time. The last period holds the present."}
            period_seconds: {type: integer}
            periods: {type: integer}
            work:
              {type: object, additionalProperties: {type: array, items: {type: number}}, description: By search.}
            worked: {type: object, additionalProperties: {type: array, items: {type: integer}}, description: "For each search: when the first of that work was leased, and when the last was accepted."}

    FindingsView:
      allOf:
        - $ref: "#/components/schemas/View"
        - type: object
          required: [findings, next]
          properties:
            findings: {type: array, items: {$ref: "#/components/schemas/FindingRow"}}
            next: {$ref: "#/components/schemas/Next"}

    FindingRow:
      type: object
      required: [id, job, search, list, point, entry, found_at, volunteer, worker, shortened]
      properties:
        id: {type: integer}
        job: {type: integer}
        search: {type: string}
        list: {type: string}
        point: {$ref: "#/components/schemas/Point"}
        entry:
          {$ref: "#/components/schemas/Entry", description: Long text loses its middle. A finding that only its position identifies comes as its export's columns.}
        volunteer: {$ref: "#/components/schemas/Finder"}
        worker: {$ref: "#/components/schemas/Finder"}
        found_at: {$ref: "#/components/schemas/Time"}
        shortened: {type: boolean}

    WorkersView:
      allOf:
        - $ref: "#/components/schemas/View"
        - type: object
          required: [workers, next, total]
          properties:
            workers: {type: array, items: {$ref: "#/components/schemas/WorkerRow"}}
            next: {$ref: "#/components/schemas/Next"}
            total: {type: integer, description: "The rows of all pages. It is 0 on a page past the last."}

    WorkerRow:
      type: object
      required: [id, name, volunteer, device, model, standing, quarantine, rate, search, unit, units_done,
        seen_at, trouble]
      properties:
        id: {type: integer}
        name: {$ref: "#/components/schemas/Label"}
        volunteer: {$ref: "#/components/schemas/Label"}
        device: {$ref: "#/components/schemas/Label"}
        model: {$ref: "#/components/schemas/Label"}
        standing: {enum: [working, idle, silent, away, quarantined, revoked]}
        quarantine: {type: [string, "null"], description: The reason.}
        rate: {type: number}
        search: {type: [string, "null"], description: The search that the device is working on.}
        unit: {type: string}
        units_done: {type: integer}
        seen_at: {$ref: "#/components/schemas/Time"}
        trouble: {oneOf: [{$ref: "#/components/schemas/Advice"}, {type: "null"}]}

    VolunteersView:
      allOf:
        - $ref: "#/components/schemas/View"
        - type: object
          required: [volunteers, next, total]
          properties:
            volunteers: {type: array, items: {$ref: "#/components/schemas/VolunteerRow"}}
            next: {$ref: "#/components/schemas/Next"}
            total: {type: integer, description: "The rows of all pages. It is 0 on a page past the last."}

    VolunteerRow:
      type: object
      required: [id, rank, name, work, share, units_done, workers, standing, ghz_days, finds, exact]
      properties:
        id: {type: integer}
        rank: {type: integer}
        name: {$ref: "#/components/schemas/Label"}
        work: {type: number, description: The account's work in the search that was asked for.}
        share: {type: number, description: The account's share of the work in the search that was asked for.}
        units_done: {type: integer}
        workers: {type: integer}
        standing: {enum: [good, quarantined, revoked]}
        ghz_days: {type: number}
        finds: {type: integer}
        exact: {type: boolean, description: "The text that was asked for names this row."}

    Credit:
      type: object
      required: [rank, work, ghz_days, finds]
      properties:
        rank: {type: integer}
        work: {type: number}
        ghz_days: {type: number}
        finds: {type: integer}

    SearchCredit:
      type: object
      required: [search, unit, all, week]
      properties:
        search: {type: string}
        unit: {type: string}
        all: {$ref: "#/components/schemas/Credit"}
        week: {$ref: "#/components/schemas/Credit"}

    VolunteerView:
      allOf:
        - $ref: "#/components/schemas/View"
        - type: object
          required: [name, standing, units_done, credits]
          properties:
            name: {$ref: "#/components/schemas/Label"}
            standing: {enum: [good, quarantined, revoked]}
            units_done: {type: integer}
            credits: {type: array, items: {$ref: "#/components/schemas/SearchCredit"}}

    Advice:
      type: object
      required: [cause, since, cure, command]
      properties:
        cause: {type: string}
        since: {oneOf: [{$ref: "#/components/schemas/Time"}, {type: "null"}]}
        cure: {type: string}
        command: {type: [string, "null"], description: "The cure's command, quoted for a shell."}

    Trouble:
      allOf:
        - $ref: "#/components/schemas/Advice"
        - type: object
          required: [kind]
          properties:
            kind: {enum: [ledger, disk, parked, no workers, quarantined, silent]}
            job: {type: integer}
            title: {type: string}
            worker: {$ref: "#/components/schemas/Label"}
            device: {$ref: "#/components/schemas/Label"}
            volunteer: {$ref: "#/components/schemas/Label"}

    TroubleView:
      allOf:
        - $ref: "#/components/schemas/View"
        - type: object
          required: [troubles, more_workers]
          properties:
            troubles: {type: array, items: {$ref: "#/components/schemas/Trouble"}}
            more_workers: {type: integer, description: "Workers in trouble that are not listed."}

    JobView:
      allOf:
        - $ref: "#/components/schemas/View"
        - $ref: "#/components/schemas/JobRow"
        - type: object
          required: [parked]
          properties:
            parked: {type: array, items: {$ref: "#/components/schemas/ParkedSpan"}}
            levels: {type: array, items: {$ref: "#/components/schemas/Level"}}
            numbers_ended: {type: integer}
            offsets: {$ref: "#/components/schemas/Offsets"}

    OffsetRow:
      type: object
      required: [offset, number, factor_count, smallest]
      properties:
        offset: {$ref: "#/components/schemas/Decimal"}
        number: {type: string}
        factor_count: {type: integer}
        smallest: {oneOf: [{$ref: "#/components/schemas/FactorOfNumber"}, {type: "null"}]}

    OffsetsView:
      allOf:
        - $ref: "#/components/schemas/View"
        - type: object
          required: [offsets, total, next]
          properties:
            offsets: {type: array, items: {$ref: "#/components/schemas/OffsetRow"}}
            total: {type: integer}
            next: {$ref: "#/components/schemas/Next"}

    NumbersView:
      allOf:
        - $ref: "#/components/schemas/View"
        - type: object
          required: [numbers]
          properties:
            numbers: {type: array, items: {$ref: "#/components/schemas/NumberDetail"}}

    FoundInResult:
      type: object
      required: [list, entry, new]
      properties:
        list: {type: string}
        entry: {$ref: "#/components/schemas/Entry"}
        new: {type: boolean, description: "This result was the first to bring it."}

    ResultSummary:
      type: object
      required: [job, title, search, found, work, ghz_days, finds]
      properties:
        job: {type: integer}
        title: {type: string}
        search: {type: string}
        found: {type: array, items: {$ref: "#/components/schemas/FoundInResult"}}
        work: {type: number, description: "This and the next two are the device's credit in the search so far."}
        ghz_days: {type: number}
        finds: {type: integer}

    NewInvite:
      type: object
      required: [secret_hash, uses, days]
      properties:
        secret_hash: {$ref: "#/components/schemas/Key"}
        uses: {type: integer, minimum: 1, maximum: 1000000}
        days: {type: number, exclusiveMinimum: 0, maximum: 3650}

    Invite:
      type: object
      required: [id, uses, used, expires_at]
      properties:
        id: {type: integer}
        uses: {type: integer}
        used: {type: integer}
        expires_at: {$ref: "#/components/schemas/Time"}

    InviteRow:
      allOf:
        - $ref: "#/components/schemas/Invite"
        - type: object
          required: [state, quarantines, made_at]
          properties:
            state: {enum: [open, used up, expired, revoked]}
            quarantines: {type: integer, description: "Its accounts that are in quarantine, or have a device that is."}
            made_at: {$ref: "#/components/schemas/Time"}

    InvitePage:
      type: object
      required: [invites, next]
      properties:
        invites: {type: array, items: {$ref: "#/components/schemas/InviteRow"}}
        next: {$ref: "#/components/schemas/Next"}

    InviteRevocation:
      type: object
      required: [id]
      properties:
        id: {type: integer}
        accounts: {type: boolean}

    RevokedInvite:
      type: object
      required: [id, revoked]
      properties:
        id: {type: integer}
        revoked: {type: array, items: {$ref: "#/components/schemas/Label"}}

    InviteSecret:
      type: object
      required: [invite]
      properties:
        invite: {type: string, description: "What follows #join= in the link."}

    Joining:
      allOf:
        - $ref: "#/components/schemas/InviteSecret"
        - type: object
          required: [name, token_hash]
          properties:
            name: {$ref: "#/components/schemas/Label"}
            token_hash: {$ref: "#/components/schemas/Key"}

    Joined:
      type: object
      required: [name, new]
      properties:
        name: {$ref: "#/components/schemas/Label"}
        new: {type: boolean, description: "False if an earlier call made the account."}

    Download:
      type: object
      required: [name, bytes, sha256]
      properties:
        name: {type: string}
        bytes: {type: integer}
        sha256: {type: string}

    About:
      type: object
      required: [title, about, contact, version, private, downloads]
      properties:
        title: {type: [string, "null"]}
        about: {type: [string, "null"]}
        contact: {type: [string, "null"]}
        version: {type: string}
        private: {type: boolean}
        downloads: {type: array, items: {$ref: "#/components/schemas/Download"}}
