package message

import (
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/symmatch/symmatch/api/symmatch/v1"
	"github.com/symmatch/symmatch/matchmaker"
)

// maxSuggestionBytes lets every cause have a suggestion in one message. A larger one is left to the advice.
const maxSuggestionBytes = 64 << 10

// EncodeQueueSummary returns a summary as the API sends it.
func EncodeQueueSummary(s matchmaker.QueueSummary) *pb.QueueSummary {
	return &pb.QueueSummary{
		Waiting: int32(s.Waiting), Causes: each(s.Causes, encodeWaitCause), IntentCount: int32(s.IntentCount),
		Intents: each(s.Intents, func(in matchmaker.WaitingIntent) *pb.WaitingIntent {
			return &pb.WaitingIntent{Name: ShortText(in.Name), Detail: ShortText(in.Detail), Since: timestamppb.New(in.Since)}
		}),
	}
}

func encodeWaitCause(c matchmaker.WaitCause) *pb.WaitCause {
	out := &pb.WaitCause{
		Kind: pb.Reason_Kind(c.Kind), Subject: ShortText(c.Subject), Summary: ShortText(c.Summary), Count: int32(c.Count), Claims: int64(c.Claims),
		Submitters: each(c.Submitters, func(s matchmaker.WaitingSubmitter) *pb.WaitingSubmitter {
			return &pb.WaitingSubmitter{Name: ShortText(s.Name), Count: int32(s.Count)}
		}),
		SubmitterCount: int32(c.SubmitterCount), Oldest: timestamppb.New(c.Oldest),
		Example: ShortText(c.Example), Reason: EncodeReason(c.Reason), Advice: ShortText(c.Advice),
	}
	if c.Suggestion != nil {
		if s := encodeSuggestion(*c.Suggestion); proto.Size(s) <= maxSuggestionBytes {
			out.Suggestion = s
		}
	}
	return out
}

// DecodeQueueSummary is the reverse of [EncodeQueueSummary].
func DecodeQueueSummary(in *pb.QueueSummary) (matchmaker.QueueSummary, error) {
	s := matchmaker.QueueSummary{
		Waiting: int(in.GetWaiting()), IntentCount: int(in.GetIntentCount()),
		Intents: each(in.GetIntents(), func(in *pb.WaitingIntent) matchmaker.WaitingIntent {
			return matchmaker.WaitingIntent{Name: in.Name, Detail: in.Detail, Since: in.Since.AsTime()}
		}),
	}
	for _, c := range in.GetCauses() {
		cause := matchmaker.WaitCause{
			Kind: matchmaker.ReasonKind(c.Kind), Subject: c.Subject, Summary: c.Summary, Count: int(c.Count), Claims: int(c.Claims),
			Submitters: each(c.Submitters, func(s *pb.WaitingSubmitter) matchmaker.WaitingSubmitter {
				return matchmaker.WaitingSubmitter{Name: s.Name, Count: int(s.Count)}
			}),
			SubmitterCount: int(c.SubmitterCount), Oldest: c.Oldest.AsTime(), Example: c.Example, Reason: DecodeReason(c.Reason), Advice: c.Advice,
		}
		if c.Suggestion != nil {
			suggestion, err := decodeSuggestion(c.Suggestion)
			if err != nil {
				return s, err
			}
			cause.Suggestion = &suggestion
		}
		s.Causes = append(s.Causes, cause)
	}
	return s, nil
}

// EncodeIdleSummary returns a summary as the API sends it, but for its revision.
func EncodeIdleSummary(s matchmaker.IdleSummary) *pb.ExplainIdleResponse {
	return &pb.ExplainIdleResponse{Capacity: EncodeCapacity(s.Capacity), Causes: each(s.Causes, func(c matchmaker.IdleCause) *pb.IdleCause {
		return &pb.IdleCause{
			Kind: pb.IdleCause_Kind(c.Kind), Subject: ShortText(c.Subject), Summary: ShortText(c.Summary), Count: int32(c.Count),
			Example: ShortText(c.Example), Detail: ShortText(c.Detail),
			Amounts: each(c.Amounts[:min(len(c.Amounts), maxNamedResources)], func(a matchmaker.Amount) *pb.Amount {
				return &pb.Amount{Name: ShortText(a.Name), Quantity: a.Quantity}
			}),
		}
	})}
}

// DecodeIdleSummary is the reverse of [EncodeIdleSummary].
func DecodeIdleSummary(in *pb.ExplainIdleResponse) matchmaker.IdleSummary {
	return matchmaker.IdleSummary{Capacity: DecodeCapacity(in.Capacity), Causes: each(in.Causes, func(c *pb.IdleCause) matchmaker.IdleCause {
		return matchmaker.IdleCause{
			Kind: matchmaker.IdleKind(c.Kind), Subject: c.Subject, Summary: c.Summary, Count: int(c.Count),
			Amounts: DecodeAmounts(c.Amounts), Example: c.Example, Detail: c.Detail,
		}
	})}
}

// EncodeDemand returns an estimate as the API sends it, but for its revision.
func EncodeDemand(d matchmaker.Demand) *pb.EstimateDemandResponse {
	return &pb.EstimateDemandResponse{
		Waiting: int32(d.Waiting), Unmet: EncodeQueueSummary(d.Unmet),
		Templates: each(d.Templates, func(t matchmaker.TemplateDemand) *pb.TemplateDemand {
			return &pb.TemplateDemand{Name: ShortText(t.Name), Machines: int32(t.Machines), Claims: int32(t.Claims), Capacity: EncodeCapacity(t.Capacity), Limited: t.Limited}
		}),
	}
}

// DecodeDemand is the reverse of [EncodeDemand].
func DecodeDemand(in *pb.EstimateDemandResponse) (matchmaker.Demand, error) {
	unmet, err := DecodeQueueSummary(in.Unmet)
	return matchmaker.Demand{
		Waiting: int(in.Waiting), Unmet: unmet,
		Templates: each(in.Templates, func(t *pb.TemplateDemand) matchmaker.TemplateDemand {
			return matchmaker.TemplateDemand{Name: t.Name, Machines: int(t.Machines), Claims: int(t.Claims), Capacity: DecodeCapacity(t.Capacity), Limited: t.Limited}
		}),
	}, err
}
