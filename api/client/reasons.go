package client

// The values of [Reason], and of the reason in a failure. Later releases may add others.
const (
	ReasonBadField          = "BAD_FIELD"
	ReasonBadAd             = "BAD_AD"
	ReasonBadTemplate       = "BAD_TEMPLATE"
	ReasonOperationIDReused = "OPERATION_ID_REUSED"
	ReasonUnauthenticated   = "UNAUTHENTICATED"
	ReasonWrongRole         = "WRONG_ROLE"
	ReasonNotOwner          = "NOT_OWNER"
	ReasonImpersonation     = "IMPERSONATION"
	ReasonCrossOrigin       = "CROSS_ORIGIN"
	ReasonNoSuchAd          = "NO_SUCH_AD"
	ReasonNoSuchClaim       = "NO_SUCH_CLAIM"
	ReasonNoSuchIntent      = "NO_SUCH_INTENT"
	ReasonNoSuchRoute       = "NO_SUCH_ROUTE"
	ReasonTooManyAds        = "TOO_MANY_ADS"
	ReasonTooManyWatches    = "TOO_MANY_WATCHES"
	ReasonRequestTooLarge   = "REQUEST_TOO_LARGE"
	ReasonAnswerTooLarge    = "ANSWER_TOO_LARGE"
	ReasonStoreFull         = "STORE_FULL"
	ReasonStoreFailed       = "STORE_FAILED"
	ReasonNoLeader          = "NO_LEADER"
	ReasonCutOff            = "CUT_OFF"
	ReasonShuttingDown      = "SHUTTING_DOWN"
	ReasonInternal          = "INTERNAL"
)
