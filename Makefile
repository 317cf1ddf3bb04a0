# The Lambda functions, for sam build and for .goreleaser.yaml.

# The template's default. SAM does not tell make the parameter Architecture (github.com/aws/aws-sam-cli/issues/3349),
# but it passes on its environment. So for the other: ARCHITECTURES="arm64 x86_64" sam build
ARCHITECTURES ?= arm64

GO_BUILD = go build -trimpath -buildvcs=false
export CGO_ENABLED = 0

.PHONY: build-AdvisorFunction build-SlackFunction build-WatchFunction

# sam build calls build-LOGICAL_ID with ARTIFACTS_DIR set, in a copy of this folder.
PRICES = $(wildcard prices.csv)

build-AdvisorFunction: function-advisor
	$(if $(PRICES),install -m 644 "$(PRICES)" "$(ARTIFACTS_DIR)/prices.csv")

build-SlackFunction: function-slack

build-WatchFunction: function-watch

# A function's bootstrap picks the binary. Lambda runs them as another user, whatever the builder's umask.
GOARCH_arm64 = arm64
GOARCH_x86_64 = amd64

function-%:
	$(if $(ARTIFACTS_DIR),,$(error set ARTIFACTS_DIR to the folder to build in))
	$(if $(filter-out arm64 x86_64,$(ARCHITECTURES)),$(error ARCHITECTURES takes arm64 and x86_64))
	$(foreach architecture,$(ARCHITECTURES),GOOS=linux GOARCH=$(GOARCH_$(architecture)) $(GO_BUILD) -tags lambda.norpc \
		-ldflags "-s -w" -o "$(ARTIFACTS_DIR)/bootstrap-$(architecture)" ./functions/$* &&) true
	cp functions/bootstrap "$(ARTIFACTS_DIR)/bootstrap"
	chmod 755 "$(ARTIFACTS_DIR)"/bootstrap*
