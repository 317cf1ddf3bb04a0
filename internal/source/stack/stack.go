// Package stack tells what a template changes, from its earlier version, its deployed CloudFormation stack or the
// tables that the stack owns. Only the command line uses it.
package stack

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	"github.com/aws/smithy-go"
	"golang.org/x/sync/errgroup"

	"tablefit/analyzer"
	"tablefit/internal/source/awssource"
	"tablefit/internal/source/iac"
)

const (
	// mostPages hold 10,000 stacks, resources or exports, which is past every quota.
	mostPages = 100
	// mostStacks are asked for their tables, stackCalls at a time, which takes about a minute at most.
	mostStacks, stackCalls = 500, 4
	longestListing         = 90 * time.Second
	// mostRecorded bounds the logical ids that a snapshot repeats for each table of a stack.
	mostRecorded = 100
)

// Stack is what is known of a stack before the change.
type Stack struct {
	// Options are those that the stack's templates are read with.
	Options  iac.Options
	Template iac.File

	// deployed means that CloudFormation gave the Options, and fromBase that the owner gave the Template.
	deployed, fromBase bool
	// existing are the logical ids that a snapshot has for it.
	existing []string
}

var errNoStack = errors.New("there is no such stack")

func doesNotExist(err error) bool {
	refusal, refused := errors.AsType[smithy.APIError](err)
	return refused && strings.HasSuffix(refusal.ErrorMessage(), "does not exist")
}

// brief leaves out the request's id.
func brief(err error) string {
	if refusal, refused := errors.AsType[smithy.APIError](err); refused {
		return strings.TrimRight(refusal.ErrorCode()+": "+refusal.ErrorMessage(), ":. ")
	}
	return err.Error()
}

func clientIn(config aws.Config, region string) *cloudformation.Client {
	return cloudformation.NewFromConfig(awssource.WithTimeouts(config, region))
}

type paginator[Page any] interface {
	HasMorePages() bool
	NextPage(ctx context.Context, options ...func(*cloudformation.Options)) (Page, error)
}

func eachPage[Page any](ctx context.Context, pages paginator[Page], take func(Page)) error {
	ctx, cancel := context.WithTimeout(ctx, longestListing)
	defer cancel()
	for count := 0; pages.HasMorePages(); count++ {
		if count == mostPages {
			return fmt.Errorf("CloudFormation gave more than %d pages of one list", mostPages)
		}
		page, err := pages.NextPage(ctx)
		if err != nil {
			return err
		}
		take(page)
	}
	return nil
}

func eachResource(
	ctx context.Context, client *cloudformation.Client, stack string, take func(kind, logicalID, physicalID string),
) error {
	pages := cloudformation.NewListStackResourcesPaginator(client,
		&cloudformation.ListStackResourcesInput{StackName: &stack})
	return eachPage(ctx, pages, func(page *cloudformation.ListStackResourcesOutput) {
		for _, resource := range page.StackResourceSummaries {
			if id := aws.ToString(resource.PhysicalResourceId); id != "" {
				take(aws.ToString(resource.ResourceType), aws.ToString(resource.LogicalResourceId), id)
			}
		}
	})
}

func undeployed(options iac.Options) Stack {
	options.PhysicalIDs = map[string]string{}
	return Stack{Options: options, Template: Empty("its template"), deployed: true}
}

// read completes options from the stack that they name.
func read(ctx context.Context, config aws.Config, options iac.Options) (Stack, error) {
	client := clientIn(config, options.Region)
	name := options.StackName
	described, err := client.DescribeStacks(ctx, &cloudformation.DescribeStacksInput{StackName: &name})
	if doesNotExist(err) {
		return Stack{}, errNoStack
	} else if err != nil {
		return Stack{}, err
	}
	options.Parameters, options.PhysicalIDs = map[string]string{}, map[string]string{}
	for _, stack := range described.Stacks {
		id, _ := arn.Parse(aws.ToString(stack.StackId)) // Without an account, the caller's is used.
		if options.Account != "" && id.AccountID != "" && id.AccountID != options.Account {
			return Stack{}, fmt.Errorf("the change is for account %s, and the credentials are for %s",
				options.Account, id.AccountID)
		}
		options.Account, options.StackName = id.AccountID, aws.ToString(stack.StackName)
		// Such a stack has only a change set so far, or failed to be created.
		if status := stack.StackStatus; status == types.StackStatusReviewInProgress ||
			status == types.StackStatusRollbackComplete {
			return undeployed(options), nil
		}
		for _, parameter := range stack.Parameters {
			value := parameter.ParameterValue
			if parameter.ResolvedValue != nil {
				value = parameter.ResolvedValue
			}
			options.Parameters[aws.ToString(parameter.ParameterKey)] = aws.ToString(value)
		}
	}
	err = eachResource(ctx, client, name, func(_, logicalID, id string) { options.PhysicalIDs[logicalID] = id })
	if err != nil {
		return Stack{}, err
	}
	template, err := client.GetTemplate(ctx,
		&cloudformation.GetTemplateInput{StackName: &name, TemplateStage: types.TemplateStageOriginal})
	if err != nil {
		return Stack{}, err
	}
	// GetTemplate puts question marks for what is not ASCII, and one at the start of a value is not valid YAML.
	body := aws.ToString(template.TemplateBody)
	file, err := iac.Read("its template", strings.NewReader(body), options)
	if err != nil {
		file, err = iac.Read("its template", strings.NewReader(strings.ReplaceAll(body, "?", "¿")), options)
	}
	file.Garbled = true
	return Stack{Options: options, Template: file, deployed: true}, err
}

// ownerOfNamed asks for the stack that has one of a template's named tables.
func ownerOfNamed(ctx context.Context, client *cloudformation.Client, file iac.File) (string, error) {
	for _, table := range file.Tables {
		if table.Name == "" || !table.DeclaresTable() {
			continue
		}
		owners, err := client.DescribeStackResources(ctx,
			&cloudformation.DescribeStackResourcesInput{PhysicalResourceId: new(table.PhysicalID())})
		if doesNotExist(err) {
			continue
		} else if err != nil {
			return "", err
		}
		// Another kind of resource may have the same name.
		for _, resource := range owners.StackResources {
			if aws.ToString(resource.PhysicalResourceId) == table.PhysicalID() &&
				aws.ToString(resource.LogicalResourceId) == table.Address {
				return aws.ToString(resource.StackName), nil
			}
		}
	}
	return "", errNoStack
}

func (c *Comparer) exports(ctx context.Context, region string) map[string]string {
	exports := map[string]string{}
	pages := cloudformation.NewListExportsPaginator(clientIn(c.AWS, region), nil)
	err := eachPage(ctx, pages, func(page *cloudformation.ListExportsOutput) {
		for _, export := range page.Exports {
			exports[aws.ToString(export.Name)] = aws.ToString(export.Value)
		}
	})
	if err != nil {
		c.Notes = append(c.Notes, "CloudFormation could not be asked for exports: "+brief(err)+".")
	}
	return exports
}

func stackNames(ctx context.Context, client *cloudformation.Client) (names []string, err error) {
	alive := slices.DeleteFunc(types.StackStatus("").Values(),
		func(status types.StackStatus) bool { return status == types.StackStatusDeleteComplete })
	pages := cloudformation.NewListStacksPaginator(client, &cloudformation.ListStacksInput{StackStatusFilter: alive})
	err = eachPage(ctx, pages, func(page *cloudformation.ListStacksOutput) {
		for _, stack := range page.StackSummaries {
			names = append(names, aws.ToString(stack.StackName))
		}
	})
	return names, err
}

// Owners lists the tables of every stack in a region, by service and name. It takes a call for each stack, however
// many tables there are. With an error, it gives those that it found.
func Owners(ctx context.Context, config aws.Config) (map[analyzer.TableID]analyzer.Owner, error) {
	ctx, cancel := context.WithTimeout(ctx, longestListing)
	defer cancel()
	client := clientIn(config, config.Region)
	names, err := stackNames(ctx, client)
	if err == nil && len(names) > mostStacks {
		err = fmt.Errorf("%s has more than %d stacks", config.Region, mostStacks)
	}
	if err != nil {
		return nil, err
	}
	var mutex sync.Mutex
	owners := map[analyzer.TableID]analyzer.Owner{}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(stackCalls)
	for _, name := range names {
		group.Go(func() error {
			var resources []string
			tables := map[analyzer.TableID]string{}
			err := eachResource(ctx, client, name, func(kind, logicalID, physicalID string) {
				if len(resources) < mostRecorded {
					resources = append(resources, logicalID)
				}
				if id := iac.DeployedTable(kind, physicalID); id.Name != "" {
					tables[id] = logicalID
				}
			})
			mutex.Lock()
			defer mutex.Unlock()
			for id, logicalID := range tables {
				owners[id] = analyzer.Owner{Stack: analyzer.Stack{Name: name, LogicalID: logicalID}, Resources: resources}
			}
			if doesNotExist(err) {
				return nil
			}
			return err
		})
	}
	return owners, group.Wait()
}

// list asks once for each region. A role that may not is told so by the results that it leaves unknown.
func (c *Comparer) list(ctx context.Context, region string) Fleet {
	if fleet, asked := c.listed[region]; asked || region == "" {
		return fleet
	}
	config := c.AWS.Copy()
	config.Region = region
	owners, err := Owners(ctx, config)
	fleet := Fleet{Complete: err == nil}
	for id, owner := range owners {
		id.Region = region
		fleet.Tables = append(fleet.Tables, analyzer.Table{TableID: id, Owner: &owner})
	}
	slices.SortFunc(fleet.Tables, func(a, b analyzer.Table) int { return a.Compare(b.TableID) })
	if c.listed == nil {
		c.listed = map[string]Fleet{}
	}
	c.listed[region] = fleet
	return fleet
}
