package advisor

import (
	"tablefit/internal/delivery/notify"
	"tablefit/internal/doctor"
	"tablefit/internal/report"
	"tablefit/internal/scan/fanout"
)

// mostErrors keeps a response far below Lambda's 6 MB however many tables fail.
const mostErrors = 20

// Response is what a caller who waits for the function gets back.
type Response struct {
	// TablesAnalyzed counts the tables that got a verdict, unknown included.
	TablesAnalyzed int `json:"tables_analyzed"`
	// Complete is false if anything could not be read, and absent if nothing was scanned.
	Complete *bool `json:"complete,omitempty"`
	// Duplicate means that this scheduled event had been delivered, or handed to the state
	// machine, before, so nothing was scanned.
	Duplicate     bool             `json:"duplicate,omitempty"`
	Demo          bool             `json:"demo,omitempty"`
	Totals        report.Totals    `json:"totals,omitzero"`
	Errors        []report.Failure `json:"errors,omitempty"`
	ErrorsLeftOut int              `json:"errors_left_out,omitempty"`
	notify.Receipt
	// Digest is the email that a dry run did not send.
	Digest *notify.Email `json:"digest,omitempty"`
	// Doctor answers an event that asks for it. Its errors are those above.
	Doctor *doctor.Diagnosis `json:"doctor,omitempty"`
	// Execution is the ARN of the state machine's execution that has taken the run over.
	Execution string `json:"execution,omitempty"`
	// Next tells the state machine what is left to do.
	Next *fanout.Task `json:"next,omitempty"`
}

func respond(result report.Report) Response {
	shown := min(len(result.Errors), mostErrors)
	return Response{
		TablesAnalyzed: result.Totals.Tables, Complete: new(result.Complete()),
		Demo: result.Demo, Totals: result.Totals,
		Errors: result.Errors[:shown], ErrorsLeftOut: len(result.Errors) - shown,
	}
}
