openapi: 3.1.0
info:
  title: vkpulse
  version: 0.1.0
  description: >-
    What `vkpulse serve`, `vkpulse run` and `vkp_serve()` answer. Every path takes GET and HEAD; any
    other method gets 405, and any other path 404. Bodies are gzipped if `Accept-Encoding` allows.
  license: {name: Apache-2.0, identifier: Apache-2.0}
servers:
  - url: http://127.0.0.1:10464
security: [{}, {password: []}]

paths:
  /:
    get:
      summary: The live page
      responses:
        "200":
          description: It loads nothing from any other server.
          content:
            text/html; charset=utf-8: {}
        default: {$ref: "#/components/responses/refusal"}

  /web/{file}:
    get:
      summary: The live page's scripts, styles and icon, whose names may change in any release
      parameters:
        - {name: file, in: path, required: true, example: main.js, schema: {type: string}}
      responses:
        "200":
          description: The file.
          content:
            text/javascript; charset=utf-8: {}
            text/css; charset=utf-8: {}
            image/svg+xml; charset=utf-8: {}
        default: {$ref: "#/components/responses/refusal"}

  /-/healthy:
    get:
      summary: Liveness; it reads no segment
      responses:
        "200": {$ref: "#/components/responses/text"}
        default: {$ref: "#/components/responses/refusal"}

  /metrics:
    get:
      summary: The metrics, in the format that `Accept` prefers, else as Prometheus text
      parameters:
        - name: collect[]
          in: query
          description: Only these groups of metrics. Repeat it for each.
          example: [cpu, gpu]
          schema:
            type: array
            items:
              enum: [cpu, gpu, frame, vulkan, device, spirv, health, exporter]
      responses:
        "200":
          description: Sorted by metric, app and label values. Protobuf has native histograms.
          content:
            text/plain; version=0.0.4; charset=utf-8: {}
            application/openmetrics-text; version=1.0.0; charset=utf-8: {}
            application/vnd.google.protobuf; proto=io.prometheus.client.MetricFamily; encoding=delimited: {}
        default: {$ref: "#/components/responses/refusal"}

  /profile.json:
    get:
      summary: Every app, process and thread, with no limit on series applied
      parameters:
        - $ref: "#/components/parameters/app"
        - name: section
          in: query
          description: Only the CPU and GPU sections at this path, those above it and those below.
          example: frame/physics
          schema: {type: string, minLength: 1}
        - name: depth
          in: query
          description: Only so many levels of sections. With `section`, that one is the first.
          example: 2
          schema: {type: integer, minimum: 1, maximum: 128}
        - name: brief
          in: query
          description: >-
            Leaves out what a live view does not need: histograms, the times at which nodes were first
            and last seen, threads' trees, and the detail of shaders.
          example: "true"
          allowEmptyValue: true
          schema: {enum: ["", "1", "true", "0", "false"]}
        - $ref: "#/components/parameters/pretty"
      responses:
        "200":
          description: The profile.
          content:
            application/json:
              schema: {$ref: profile.schema.json}
        default: {$ref: "#/components/responses/refusal"}

  /profile.txt:
    get:
      summary: The tree of sections as a table
      parameters:
        - $ref: "#/components/parameters/app"
      responses:
        "200": {$ref: "#/components/responses/text"}
        default: {$ref: "#/components/responses/refusal"}

  /profile.csv:
    get:
      summary: The sections by name, for a spreadsheet
      parameters:
        - $ref: "#/components/parameters/app"
      responses:
        "200":
          description: A heading, and a row for each name.
          content:
            text/csv; charset=utf-8: {}
        default: {$ref: "#/components/responses/refusal"}

  /profile.folded:
    get:
      summary: Folded stacks, for flame graphs
      parameters:
        - $ref: "#/components/parameters/app"
        - $ref: "#/components/parameters/seconds"
      responses:
        "200": {$ref: "#/components/responses/text"}
        default: {$ref: "#/components/responses/refusal"}

  /profile.pb.gz:
    get:
      summary: The sections in pprof's format
      parameters:
        - $ref: "#/components/parameters/app"
        - $ref: "#/components/parameters/seconds"
      responses:
        "200":
          description: A gzipped profile.proto, with the sample types calls, cpu and gpu.
          content:
            application/gzip: {}
        default: {$ref: "#/components/responses/refusal"}

  /trace.json:
    get:
      summary: The latest samples of each thread and queue
      parameters:
        - $ref: "#/components/parameters/app"
      responses:
        "200":
          description: A trace in Chrome's Trace Event Format.
          content:
            application/json:
              schema: {type: object, required: [traceEvents], additionalProperties: true}
        default: {$ref: "#/components/responses/refusal"}

  /shaders.json:
    get:
      summary: What each app's shaders contain, and what they ran
      parameters:
        - $ref: "#/components/parameters/app"
        - $ref: "#/components/parameters/pretty"
      responses:
        "200":
          description: The shaders.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/shaders"}
        default: {$ref: "#/components/responses/refusal"}

  /shaders/{id}.json:
    get:
      summary: One shader in detail; 404 if no app has it
      parameters:
        - name: id
          in: path
          required: true
          schema: {type: string, pattern: "^[0-9a-f]{16}$"}
        - $ref: "#/components/parameters/app"
        - $ref: "#/components/parameters/pretty"
      responses:
        "200":
          description: The apps that have the shader, each with that one alone.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/shaders"}
        default: {$ref: "#/components/responses/refusal"}

components:
  securitySchemes:
    password: {type: http, scheme: basic, description: Required only under `--passwords`.}

  parameters:
    app:
      name: app
      in: query
      description: Only the apps of this name. A name that none has gives an empty result.
      example: game
      schema: {type: string, minLength: 1}
    seconds:
      name: seconds
      in: query
      description: Waits so long, and gives only what was measured meanwhile.
      example: 1
      schema: {type: integer, minimum: 1, maximum: 300}
    pretty:
      name: pretty
      in: query
      description: Indents the JSON.
      example: "true"
      allowEmptyValue: true
      schema: {enum: ["", "1", "true", "0", "false"]}

  responses:
    text:
      description: Text for a person.
      content:
        text/plain; charset=utf-8: {}
    refusal:
      description: >-
        One line that names the cause. 400: an unknown, repeated or invalid parameter, or not one
        `Host`. 401: no valid password. 403: a foreign `Host` on loopback. 429: too many wrong
        passwords, or eight requests are already waiting for their `seconds`. 503: memory or
        descriptors ran out.
      content:
        text/plain; charset=utf-8: {}

  schemas:
    counts:
      type: object
      additionalProperties: {type: integer, minimum: 0}
    shaders:
      type: object
      required: [format, version, apps]
      properties:
        format: {const: vkpulse-shaders}
        version: {const: 1}
        apps:
          type: array
          items:
            type: object
            required: [name, labels, shaders]
            properties:
              name: {type: string}
              labels: {type: object, additionalProperties: {type: string}}
              gpu_times_include_counting: {type: boolean}
              shaders: {type: array, items: {$ref: "#/components/schemas/shader"}}
    shader:
      type: object
      required: [name, id, bytes, spirv_version, entry_points, instructions, classes, opcodes, extended]
      properties:
        name: {type: string, description: "Its debug name, else its id."}
        id: {type: string, pattern: "^[0-9a-f]{16}$"}
        bytes: {type: integer}
        spirv_version: {type: string}
        entry_points:
          type: array
          items:
            type: object
            required: [name, stage]
            properties: {name: {type: string}, stage: {type: string}}
        instructions: {type: integer}
        classes: {$ref: "#/components/schemas/counts"}
        opcodes: {$ref: "#/components/schemas/counts"}
        extended:
          description: These break down the count of OpExtInst.
          type: array
          items:
            type: object
            required: [set, name, count]
            properties: {set: {type: string}, name: {type: string}, count: {type: integer}}
        caller_ids: {type: array, items: {type: string}, description: Its ids in the C API.}
        not_counted:
          description: Why some or all of its executions were not.
          type: array
          items: {type: object, required: [reason, message]}
        marks:
          description: How counting changes the way that it runs.
          type: array
          items: {type: object, required: [mark, message]}
        executed: {$ref: "#/components/schemas/shader_totals"}
        estimated: {$ref: "#/components/schemas/shader_totals"}
        blocks:
          description: In detail only. They stand in module order; `instructions` is a block's size.
          type: array
          items: {$ref: "#/components/schemas/shader_part", required: [label, function, instructions]}
        lines:
          description: In detail only.
          type: array
          items: {$ref: "#/components/schemas/shader_part", required: [file, line]}
        extended_runs:
          description: In detail only.
          type: array
          items: {$ref: "#/components/schemas/shader_part", required: [set, name]}
    shader_totals:
      type: object
      required: [instructions, classes, opcodes]
      properties:
        samples: {type: integer, description: Of an estimate; how many `executions` were counted.}
        executions: {type: integer}
        invocations: {type: integer}
        instructions: {type: integer}
        classes: {$ref: "#/components/schemas/counts"}
        opcodes: {$ref: "#/components/schemas/counts"}
    shader_part:
      type: object
      properties:
        executed: {$ref: "#/components/schemas/counts", description: "`runs` and `instructions`."}
        estimated: {$ref: "#/components/schemas/counts", description: "`runs` and `instructions`."}
