package news

import (
	"cmp"
	"slices"

	"tablefit/advice"
	"tablefit/internal/delivery/digest"
	"tablefit/internal/delivery/history"
	"tablefit/internal/output/describe"
	"tablefit/internal/report"
)

const maxCommitments = 3

// advisedCommitments lists those with something to buy, the largest saving first.
func advisedCommitments(r report.Report) []advice.Commitment {
	advised := slices.DeleteFunc(slices.Clone(r.Commitments), func(commitment advice.Commitment) bool {
		return !commitment.Advised()
	})
	slices.SortStableFunc(advised, func(a, b advice.Commitment) int {
		return cmp.Compare(b.MostSaved(), a.MostSaved())
	})
	return advised
}

// compareCommitments announces commitments as tables' advice is announced. An incomplete
// scan understates them, so it neither changes nor withdraws one that was sent.
func (c *comparison) compareCommitments(r report.Report, remind bool) {
	advised := advisedCommitments(r)
	c.commitments = slices.DeleteFunc(c.commitments, func(sent history.Commitment) bool {
		scanned := slices.ContainsFunc(r.Scopes, func(scope report.Scope) bool {
			return cmp.Or(scope.Region, sent.Region) == sent.Region &&
				(sent.Account == "" || cmp.Or(scope.Account, sent.Account) == sent.Account)
		})
		if !r.Complete() || !scanned || slices.ContainsFunc(advised, sent.IsFor) {
			return false
		}
		c.message.Commitments = append(c.message.Commitments, digest.Commitment{
			Region: sent.Region, Account: sent.Account, Status: digest.Withdrawn,
			Summary: digest.Sentence(describe.Place(sent.Region, sent.Account) +
				": the reservation or Savings Plan is no longer advised. If you have not bought it, do not."),
		})
		return true
	})
	var reminders []digest.Commitment
	for _, commitment := range advised {
		offer := history.CommitmentOf(commitment, c.now)
		item := digest.Commitment{
			Region: offer.Region, Account: offer.Account,
			Summary: digest.Sentence(describe.Place(offer.Region, offer.Account) + ": " + commitment.ShortestTerm()),
		}
		i := slices.IndexFunc(c.commitments, func(sent history.Commitment) bool { return sent.IsFor(commitment) })
		switch {
		case i < 0:
			item.Status, c.commitments = digest.New, append(c.commitments, offer)
			c.message.Commitments = append(c.message.Commitments, item)
		case r.Complete() && offer.MovedFrom(c.commitments[i]):
			item.Status, c.commitments[i] = digest.Changed, offer
			c.message.Commitments = append(c.message.Commitments, item)
		case remind:
			item.Status, c.commitments[i] = digest.Reminder, offer
			reminders = append(reminders, item)
		}
	}
	c.message.Commitments = append(c.message.Commitments, reminders...)
}

func (c *comparison) commitmentOverdue(r report.Report) bool {
	advised := advisedCommitments(r)
	return slices.ContainsFunc(c.commitments, func(sent history.Commitment) bool {
		return c.overdue(sent.SentAt) && slices.ContainsFunc(advised, sent.IsFor)
	})
}
