# What the OpenAPI description says beyond the .proto files and http.yaml.
openapiOptions:
  file:
    - file: symmatch/v1/service.proto
      option:
        info:
          title: Symmatch
          version: v1
          description: >-
            Pairs requests with resources. A stream is one JSON object a line, with either a result or an error.
            Give each write an operation_id, and repeat it with that id until it is answered.
        securityDefinitions:
          security:
            token:
              type: TYPE_API_KEY
              in: IN_HEADER
              name: Authorization
              description: The word Bearer and a token, if the server has access control.
        security:
          - securityRequirement:
              token: {}
