package awssource

import (
	"cmp"
	"context"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
)

// mostEmptyPages in a row end a listing whose tokens change but lead nowhere.
const mostEmptyPages = 100

// mostPages end a listing whose pages are full and never stop. The longest real ones, of scalable targets
// and of accounts, take some hundreds.
const mostPages = 2000

// fewerPages are for the listings that AWS's quotas keep far shorter.
var fewerPages = map[string]int{
	"account:ListRegions": 10, "dynamodb:ListTagsOfResource": 50, "ListTagsForResource": 50,
	"dynamodb:ListTables": 200, "dynamodb:ListGlobalTables": 200, "savingsplans:DescribeSavingsPlans": 100,
}

type paginator[Page, ClientOptions any] interface {
	NextPage(ctx context.Context, options ...func(*ClientOptions)) (Page, error)
}

// eachPage follows one of the SDK's paginators. take returns how many items a page held, and its next token.
func eachPage[Page, ClientOptions any](
	ctx context.Context, action string, pages paginator[Page, ClientOptions],
	take func(Page) (items int, next *string), options ...func(*ClientOptions),
) error {
	return followTokens(action, func(*string) (int, *string, error) {
		page, err := pages.NextPage(ctx, options...)
		if err != nil {
			return 0, nil, err
		}
		items, next := take(page)
		return items, next, nil
	})
}

// followTokens reads pages until one gives no token for a next. The first has a nil token.
// A token that repeats is an error: the SDK would loop for ever, or stop as if at the end.
func followTokens(action string, read func(token *string) (items int, next *string, err error)) error {
	var token *string
	seen, empty := map[string]bool{}, 0
	for {
		items, next, err := read(token)
		if empty++; items > 0 {
			empty = 0
		}
		switch {
		case err != nil || aws.ToString(next) == "":
			return err
		case seen[*next]:
			return fmt.Errorf("%s gave the same page token twice", action)
		case empty >= mostEmptyPages:
			return fmt.Errorf("%s gave %d empty pages in a row", action, empty)
		case len(seen)+1 >= cmp.Or(fewerPages[action], mostPages):
			return fmt.Errorf("%s had not ended after %d pages", action, len(seen)+1)
		}
		token, seen[*next] = next, true
	}
}
