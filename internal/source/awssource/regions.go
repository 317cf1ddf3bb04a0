package awssource

import (
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	accountapi "github.com/aws/aws-sdk-go-v2/service/account"
	"github.com/aws/aws-sdk-go-v2/service/account/types"
)

// defaultRegions are those that no account of a partition can disable. Every region that AWS has
// opened in the commercial partition since March 2019 has to be enabled, so the list does not grow.
var defaultRegions = map[string][]string{
	"aws": {
		"ap-northeast-1", "ap-northeast-2", "ap-northeast-3", "ap-south-1", "ap-southeast-1", "ap-southeast-2",
		"ca-central-1", "eu-central-1", "eu-north-1", "eu-west-1", "eu-west-2", "eu-west-3", "sa-east-1",
		"us-east-1", "us-east-2", "us-west-1", "us-west-2",
	},
	"aws-cn":     {"cn-north-1", "cn-northwest-1"},
	"aws-us-gov": {"us-gov-east-1", "us-gov-west-1"},
}

// regionList is the regions to scan in one account.
type regionList struct {
	names []string
	// note or failure says why some may be missing: for good, or in this run.
	note, failure string
}

func (r *run) regionsOf(ctx context.Context, of *account) regionList {
	if !r.settings.InAllRegions() {
		return regionList{names: r.settings.Regions}
	}
	if of.assumeRole() != nil {
		// One region is enough to report that.
		return regionList{names: []string{r.homeRegion()}}
	}
	var names []string
	client := accountapi.NewFromConfig(r.configIn(r.homeRegion(), of.credentials, r.timeouts.call))
	pages := accountapi.NewListRegionsPaginator(client, &accountapi.ListRegionsInput{
		MaxResults: aws.Int32(50),
		RegionOptStatusContains: []types.RegionOptStatus{
			types.RegionOptStatusEnabled, types.RegionOptStatusEnabledByDefault,
		},
	})
	err := eachPage(ctx, "account:ListRegions", pages, func(page *accountapi.ListRegionsOutput) (int, *string) {
		for _, region := range page.Regions {
			names = append(names, aws.ToString(region.RegionName))
		}
		return len(page.Regions), page.NextToken
	}, func(options *accountapi.Options) { options.Retryer = sparing{options.Retryer} })
	if err == nil && len(names) > 0 {
		return regionList{names: distinct(names)}
	}
	known := defaultRegions[r.caller.Partition]
	list := regionList{names: distinct(slices.Concat(known, []string{r.homeRegion()}))}
	const missed = "Regions that have to be enabled were not scanned, because "
	switch {
	case err == nil:
		list.failure = "account:ListRegions gave no region"
	case len(known) == 0 || !refused(err) && !unresolved(err):
		list.failure = "the enabled regions could not be listed: " + explain(err, of.principal)
	case denied(err):
		list.note = missed + "the role was denied account:ListRegions."
	default:
		list.note = missed + explain(err, of.principal) + "."
	}
	return list
}

// noteRegions says so if an account's regions could not be listed and no retry would help.
func (r *run) noteRegions(id string) {
	if note := r.accounts.get(id).regions().note; note != "" {
		r.sink.Note(note)
	}
}
