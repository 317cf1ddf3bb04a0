package fix

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"tablefit/internal/source/iac"
)

// Plan is what a Terraform plan tells about names that the code alone does not.
type Plan struct {
	Tables    []iac.Table
	Variables map[string]cty.Value
}

// ReadPlan reads the output of `terraform show -json`.
func ReadPlan(path string) (Plan, error) {
	file, err := iac.ReadFile(path, iac.Options{})
	if err != nil {
		return Plan{}, err
	}
	var document struct {
		Variables map[string]struct{ Value ctyjson.SimpleJSONValue }
	}
	content, err := os.ReadFile(path)
	decoder := json.NewDecoder(transform.NewReader(bytes.NewReader(content), unicode.BOMOverride(transform.Nop)))
	if err != nil || file.Kind != iac.Plan || decoder.Decode(&document) != nil {
		return Plan{}, fmt.Errorf("%s is not a file with a Terraform or OpenTofu plan", path)
	}
	plan := Plan{Tables: append([]iac.Table{}, file.Tables...), Variables: map[string]cty.Value{}}
	for name, variable := range document.Variables {
		if plan.Variables[name] = variable.Value.Value; variable.Value.Type() == cty.NilType {
			plan.Variables[name] = cty.NullVal(cty.DynamicPseudoType)
		}
	}
	return plan, nil
}
