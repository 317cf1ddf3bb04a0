package render_test

import (
	"fmt"
	"strings"
	"testing"

	"tablefit/advice"
	"tablefit/internal/check"
	"tablefit/internal/output/render"
	"tablefit/internal/output/terminal"
)

func TestCommentOnManyTablesShowsOneScreenAndFitsGitHub(t *testing.T) {
	result := check.Report{Result: advice.Fail}
	for i := range 500 {
		table := check.Table{Result: advice.Fail, Address: fmt.Sprintf("t[%d]|\n</details>", i)}
		table.Remarks = []advice.Remark{{Result: advice.Fail, Message: strings.Repeat("Too much. ", 30)}}
		result.Tables = append(result.Tables, table)
	}
	var comment strings.Builder
	if err := render.WriteCheck(&comment, render.Markdown, result, terminal.Screen{}); err != nil {
		t.Fatal(err)
	}
	text := comment.String()
	shown, _, _ := strings.Cut(text, "<details>")
	if lines := strings.Count(shown, "\n"); lines > 25 || len(text) > 65_536 {
		t.Errorf("%d lines on show, and %d bytes", lines, len(text))
	}
	if !strings.Contains(shown, "500 tables fail") || !strings.Contains(shown, "490 more tables") {
		t.Errorf("the rest is not counted:\n%s", shown)
	}
	if opened, closed := strings.Count(text, "<details>"), strings.Count(text, "</details>"); opened != closed {
		t.Errorf("%d folds open and %d close", opened, closed)
	}
}
