package scan

import (
	"slices"
	"strings"
)

// The first words sort this note ahead of the others, of which a summary shows only a few.
const (
	deniedStart = "AWS denied "
	deniedEnd   = ". Run tablefit doctor for what the advice loses, and the policy to add."
)

// DeniedNote names the actions that a source was denied.
func DeniedNote(actions ...string) string {
	return deniedStart + strings.Join(slices.Compact(slices.Sorted(slices.Values(actions))), ", ") + deniedEnd
}

// JoinDenied makes one note of those that several workers made with DeniedNote.
func JoinDenied(notes []string) (joined []string) {
	var actions []string
	for _, note := range notes {
		if list, found := strings.CutPrefix(note, deniedStart); found && strings.HasSuffix(list, deniedEnd) {
			actions = append(actions, strings.Split(strings.TrimSuffix(list, deniedEnd), ", ")...)
		} else {
			joined = append(joined, note)
		}
	}
	if len(actions) > 0 {
		joined = append(joined, DeniedNote(actions...))
	}
	return joined
}
