package fakedelivery

import (
	"encoding/json"
	"net/http"
	"strings"
)

// SetParameter stores a SecureString in Parameter Store.
func (f *Fake) SetParameter(name, value string) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.parameters[name] = value
}

// SetSecret stores a secret in Secrets Manager.
func (f *Fake) SetSecret(id, value string) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.secrets[id] = value
}

func (f *Fake) ssm(r request) operation {
	var input struct {
		Name           string
		WithDecryption bool
	}
	err := json.Unmarshal(r.body, &input)
	call := Call{"ssm:" + target(r), input.Name}
	return operation{call: call, refuse: refuseInJSON, run: func(w http.ResponseWriter) *refusal {
		value, found := f.parameters[input.Name]
		if err != nil || call.Action != "ssm:GetParameter" || !found {
			return &refusal{http.StatusBadRequest, "ParameterNotFound", ""}
		}
		if !input.WithDecryption {
			value = "ciphertext"
		}
		_ = json.NewEncoder(w).Encode(map[string]map[string]string{"Parameter": {"Value": value}})
		return nil
	}}
}

func (f *Fake) secretsManager(r request) operation {
	var input struct{ SecretID string }
	err := json.Unmarshal(r.body, &input)
	call := Call{"secretsmanager:" + target(r), input.SecretID}
	return operation{call: call, refuse: refuseInJSON, run: func(w http.ResponseWriter) *refusal {
		value, found := f.secrets[input.SecretID]
		if err != nil || call.Action != "secretsmanager:GetSecretValue" || !found {
			return &refusal{http.StatusBadRequest, "ResourceNotFoundException", "Secrets Manager can't find the specified secret."}
		}
		_ = json.NewEncoder(w).Encode(map[string]string{"SecretString": value})
		return nil
	}}
}

func target(r request) string {
	_, name, _ := strings.Cut(r.Header.Get("X-Amz-Target"), ".")
	return name
}

func refuseInJSON(w http.ResponseWriter, refused refusal) {
	w.WriteHeader(refused.status)
	_ = json.NewEncoder(w).Encode(map[string]string{"__type": refused.code, "message": refused.message})
}
