package owner

// Filter chooses the tables to scan. The zero Filter takes all that have not opted out.
type Filter struct{}

// SkipByName gives the reason for leaving a table out by its name, or "" to take it.
func (Filter) SkipByName(_ string) string { return "" }

// SkipByTags gives the reason for leaving a table out by its tags, or "" to take it.
func (Filter) SkipByTags(_ map[string]string) string { return "" }
