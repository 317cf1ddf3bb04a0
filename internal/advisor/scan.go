package advisor

import (
	"context"
	"errors"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"

	"tablefit/internal/doctor"
	"tablefit/internal/followup"
	"tablefit/internal/report"
	"tablefit/internal/scan"
	"tablefit/internal/scan/setup"
	"tablefit/internal/source/awssource"
	"tablefit/internal/source/demo"
)

// scan gives the finished report. The AWS source stops up to a minute ahead of the
// context's deadline and names what it missed, which leaves the time to publish.
func (a Advisor) scan(ctx context.Context, p plan, earlier followup.Earlier) (report.Report, error) {
	var (
		source     scan.Source
		livePrices *aws.Config
	)
	if p.demo {
		source = setup.Narrow(demo.Fleet(p.now), p.settings)
	} else {
		source, livePrices = awssource.New(a.AWS, p.settings.Source, p.now), &a.AWS
	}
	options, err := setup.Options(ctx, p.settings, p.now, livePrices)
	if err != nil {
		return report.Report{}, err
	}
	options.Demo, options.Earlier = p.demo, earlier
	result, err := scan.Run(ctx, source, options)
	if err != nil {
		return report.Report{}, err
	}
	a.logScan(p, result)
	return result, nil
}

func (a Advisor) logScan(p plan, result report.Report) {
	for _, failure := range result.Errors {
		a.Log.Warn("not read", "account", failure.Account, "region", failure.Region, "service", failure.Service,
			"table", failure.Name, "error", failure.Message)
	}
	a.Log.Info("scan finished", "complete", result.Complete(), "totals", result.Totals, "metering", result.Metering,
		"seconds", a.Now().Sub(p.now).Seconds())
}

// examine tries a scan's calls with the function's own role, and sends nothing.
func (a Advisor) examine(ctx context.Context, p plan) (Response, error) {
	if p.demo {
		return Response{}, errors.New("the event is not valid: the demo calls nothing, so give doctor or demo")
	}
	diagnosis, err := doctor.Examine(ctx, awssource.New(a.AWS, p.settings.Source, p.now), a.AWS, p.settings, p.now)
	if err != nil {
		return Response{}, err
	}
	diagnosis.Notes = append(diagnosis.Notes, "Only reading was tried. A real run shows whether the digest can be stored and sent.")
	var text strings.Builder
	_ = diagnosis.WriteText(&text) // A Builder takes all.
	a.show(text.String())
	response := respond(report.Report{Errors: diagnosis.Errors})
	diagnosis.Errors, response.Doctor = nil, &diagnosis
	return response, nil
}
