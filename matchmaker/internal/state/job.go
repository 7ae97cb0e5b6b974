package state

import "iter"

// A Job is how far an array or a multi-host job has got. Its parts, which are tasks or
// hosts, are numbered from 0. Those below Next are running, to be retried, or done.
type Job struct {
	*Shape
	Next, Running, Retries int
}

// A Part says which part of a job a claim is for.
type Part struct {
	Index int
	// Within is the level of PlaceWithin at which the job was placed, or "" if it may be anywhere.
	Within string
}

// IsArray reports whether its parts are independent.
func (j *Job) IsArray() bool { return j.Tasks > 0 }

// Done returns how many parts have been released as done.
func (j *Job) Done() int { return j.Next - j.Running - j.Retries }

// Finished reports whether nothing is left to run.
func (j *Job) Finished() bool { return j.Running == 0 && j.Done() >= max(j.Tasks, j.MinHosts) }

// Spare returns how many claims a multi-host job could lose and go on. It is negative if it has lost more.
func (j *Job) Spare() int { return j.Running + j.Done() - j.MinHosts }

// Short reports whether a multi-host job has claims, but too few.
func (j *Job) Short() bool { return !j.IsArray() && j.Running > 0 && j.Spare() < 0 }

// Wants returns how many more claims the job can use, and how many of those must come
// together. A multi-host job stops growing once one of its parts is done.
func (j *Job) Wants() (least, most int) {
	switch {
	case j.IsArray():
		return 1, min(j.Tasks-j.Next+j.Retries, MaxRunningTasks-j.Running)
	case j.Done() > 0:
		return max(-j.Spare(), 1), -j.Spare()
	default:
		return max(-j.Spare(), 1), j.MaxHosts - j.Running
	}
}

// Retries yields in order the parts of a job that have lost their claims.
func (s *State) Retries(r *Request) iter.Seq[int] {
	return func(yield func(int) bool) {
		s.links.from(r.Row, retryLink)(func(index uint64) bool { return yield(int(index)) })
	}
}

// NextPart returns the part of a job that its next claim is for.
func (s *State) NextPart(r *Request) int {
	if r.Job.Retries > 0 {
		for index := range s.Retries(r) {
			return index
		}
	}
	return r.Job.Next
}

// HasClaim reports whether a request has at least one claim.
func (r *Request) HasClaim() bool { return r.Claim != 0 || r.Job != nil && r.Job.Running > 0 }

// ClaimsOf yields a request's claims, in order. The state must not change meanwhile.
func (s *State) ClaimsOf(r *Request) iter.Seq[*Claim] {
	return func(yield func(*Claim) bool) {
		if r.Claim != 0 {
			yield(s.Claim(r.Claim))
		} else if r.HasClaim() {
			s.links.from(r.Row, claimLink)(func(id uint64) bool { return yield(s.Claim(ClaimID(id))) })
		}
	}
}

// PartIndex is 0 for a claim that was granted before its request became a job.
func (c *Claim) PartIndex() int {
	if c.Part == nil {
		return 0
	}
	return c.Part.Index
}

// readShape takes a request that has a new ad and is yet to be stored. Its claims stay,
// whatever the shape. A bad shape, which only an earlier release can have taken, counts as none.
func (w *Writer) readShape(r *Request) {
	shape, _ := ShapeOf(r.Ad)
	switch {
	case r.Job != nil && r.Job.Next > 0:
		r.Job = &Job{new(shape), r.Job.Next, r.Job.Running, r.Job.Retries}
	case shape.IsSingle() || r.InIntent || r.IsGangAd:
		r.Job = nil
	case r.Claim != 0:
		w.links.Set(link{r.Row, claimLink, uint64(r.Claim)})
		r.Claim, r.Job = 0, &Job{Shape: new(shape), Next: 1, Running: 1}
	default:
		r.Job = &Job{Shape: new(shape)}
	}
}

func (w *Writer) startPart(r *Request, c *Claim) {
	job := *r.Job
	if _, retried := w.links.Delete(link{r.Row, retryLink, uint64(c.PartIndex())}); retried {
		job.Retries--
	}
	w.links.Set(link{r.Row, claimLink, uint64(c.ID)})
	job.Next, job.Running = max(job.Next, c.PartIndex()+1), job.Running+1
	w.setJob(r, job)
}

func (w *Writer) endPart(r *Request, c *Claim, cause Cause) {
	job := *r.Job
	w.links.Delete(link{r.Row, claimLink, uint64(c.ID)})
	job.Running--
	if cause != CauseDone && cause != CauseOverran {
		w.links.Set(link{r.Row, retryLink, uint64(c.PartIndex())})
		job.Retries++
	}
	if !job.IsArray() && job.Running == 0 && !job.Finished() {
		// A multi-host job that has come to nothing starts again from the beginning.
		w.links.clear(r.Row, retryLink)
		job = Job{Shape: job.Shape}
	}
	w.setJob(r, job)
}

// SetProgress says which of a job's parts have had a claim, and which of those are to be retried.
// The rest of them are done, unless they have a claim now.
func (w *Writer) SetProgress(request string, next int, retries []int) {
	r := w.Request(request)
	w.links.clear(r.Row, retryLink)
	for _, index := range retries {
		w.links.Set(link{r.Row, retryLink, uint64(index)})
	}
	w.setJob(r, Job{r.Job.Shape, next, r.Job.Running, len(retries)})
}

func (w *Writer) setJob(r *Request, job Job) {
	after := *r
	after.Job = &job
	if job.Next == 0 && job.IsSingle() {
		after.Job = nil
		w.resetGangsNaming(r.Name)
	}
	w.setRequest(r, &after)
}
