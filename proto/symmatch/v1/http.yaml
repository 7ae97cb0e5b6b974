# The HTTP/JSON routes of the service. A GET takes the request's fields as query parameters.
type: google.api.Service
config_version: 3
http:
  rules:
    - selector: symmatch.v1.MatchmakerService.Advertise
      post: /v1/advertise
      body: "*"
    - selector: symmatch.v1.MatchmakerService.Patch
      post: /v1/patch
      body: "*"
    - selector: symmatch.v1.MatchmakerService.Renew
      post: /v1/renew
      body: "*"
    - selector: symmatch.v1.MatchmakerService.Withdraw
      post: /v1/withdraw
      body: "*"
    - selector: symmatch.v1.OperatorService.Annotate
      post: /v1/annotate
      body: "*"
    - selector: symmatch.v1.OperatorService.ListOverrides
      post: /v1/overrides
      body: "*"
    - selector: symmatch.v1.MatchmakerService.Cordon
      post: /v1/cordon
      body: "*"
    - selector: symmatch.v1.MatchmakerService.Query
      post: /v1/query
      body: "*"
      additional_bindings:
        - get: /v1/query
    - selector: symmatch.v1.MatchmakerService.Match
      post: /v1/match
      body: "*"
    - selector: symmatch.v1.MatchmakerService.Explain
      post: /v1/explain
      body: "*"
      additional_bindings:
        - get: /v1/explain
    - selector: symmatch.v1.OperatorService.ExplainQueue
      post: /v1/explain/queue
      body: "*"
      additional_bindings:
        - get: /v1/explain/queue
    - selector: symmatch.v1.OperatorService.ExplainIdle
      post: /v1/explain/idle
      body: "*"
      additional_bindings:
        - get: /v1/explain/idle
    - selector: symmatch.v1.OperatorService.Tabulate
      post: /v1/tabulate
      body: "*"
      additional_bindings:
        - get: /v1/tabulate
    - selector: symmatch.v1.OperatorService.GetCapacity
      post: /v1/capacity
      body: "*"
      additional_bindings:
        - get: /v1/capacity
    - selector: symmatch.v1.OperatorService.EstimateDemand
      post: /v1/demand
      body: "*"
    - selector: symmatch.v1.OperatorService.ListReservations
      post: /v1/reservations
      body: "*"
      additional_bindings:
        - get: /v1/reservations
    - selector: symmatch.v1.OperatorService.Evaluate
      post: /v1/evaluate
      body: "*"
    - selector: symmatch.v1.MatchmakerService.Negotiate
      post: /v1/negotiate
      body: "*"
    - selector: symmatch.v1.MatchmakerService.ListClaims
      post: /v1/claims
      body: "*"
      additional_bindings:
        - get: /v1/claims
    - selector: symmatch.v1.MatchmakerService.AcceptClaim
      post: /v1/claims/accept
      body: "*"
    - selector: symmatch.v1.MatchmakerService.ReleaseClaim
      post: /v1/claims/release
      body: "*"
    - selector: symmatch.v1.MatchmakerService.RefuseClaim
      post: /v1/claims/refuse
      body: "*"
    - selector: symmatch.v1.MatchmakerService.ListAccounts
      post: /v1/accounts
      body: "*"
      additional_bindings:
        - get: /v1/accounts
    - selector: symmatch.v1.MatchmakerService.SetAccount
      post: /v1/accounts/set
      body: "*"
    - selector: symmatch.v1.OperatorService.ListHistory
      post: /v1/history
      body: "*"
      additional_bindings:
        - get: /v1/history
    - selector: symmatch.v1.OperatorService.GetUsage
      post: /v1/usage
      body: "*"
      additional_bindings:
        - get: /v1/usage
    - selector: symmatch.v1.OperatorService.GetConfig
      post: /v1/config
      body: "*"
      additional_bindings:
        - get: /v1/config
    - selector: symmatch.v1.OperatorService.ReloadConfig
      post: /v1/config/reload
      body: "*"
    - selector: symmatch.v1.OperatorService.SetPolicy
      post: /v1/policy/set
      body: "*"
    - selector: symmatch.v1.MatchmakerService.Watch
      post: /v1/watch
      body: "*"
      additional_bindings:
        - get: /v1/watch
    - selector: symmatch.v1.MatchmakerService.Status
      post: /v1/status
      body: "*"
      additional_bindings:
        - get: /v1/status
    - selector: symmatch.v1.MatchmakerService.Backup
      post: /v1/backup
      body: "*"
    - selector: symmatch.v1.MatchmakerService.Resolve
      post: /v1/resolve
      body: "*"
    - selector: symmatch.v1.MatchmakerService.ApplyIntent
      post: /v1/intents/apply
      body: "*"
    - selector: symmatch.v1.MatchmakerService.GetIntent
      post: /v1/intents/get
      body: "*"
      additional_bindings:
        - get: /v1/intents/get
    - selector: symmatch.v1.MatchmakerService.ListIntents
      post: /v1/intents
      body: "*"
      additional_bindings:
        - get: /v1/intents
    - selector: symmatch.v1.MatchmakerService.DeleteIntent
      post: /v1/intents/delete
      body: "*"
