AWSTemplateFormatVersion: "2010-09-09"
Transform: AWS::Serverless-2016-10-31
Description: tablefit, a capacity advisor for DynamoDB and Keyspaces. It reads tables' settings and metrics, and changes nothing.

Metadata:
  AWS::CloudFormation::Interface:
    ParameterGroups:
      - Label: {default: Advice}
        Parameters: [Email, Schedule, Include, Exclude, GroupBy, PricesFile, Settings, KeyspacesSelectAllTables]
      - Label: {default: Slack}
        Parameters: [SlackWebhookParameter, SlackWebhookSecretArn, SlackWebhookKeyArn, SlackWorkspaceId, SlackChannelId]
      - Label: {default: Regions and accounts}
        Parameters: [Regions, Accounts, Organization, RoleName, ExternalId, FanOut, FanOutWorkers]
      - Label: {default: Running}
        Parameters: [Architecture, MemorySize, KeepState, ReportRetentionDays, LogRetentionDays]

Parameters:
  Email:
    Type: String
    Default: ""
    Description: Address that gets the digest and the alarms, once its owner confirms the subscription.
    AllowedPattern: '^$|^[^@\s,;]+@[^@\s,;]+\.[^@\s,;]+$'
    ConstraintDescription: must be one email address, or empty
  Schedule:
    Type: String
    Default: cron(0 8 ? * MON *)
    Description: When to run, as an EventBridge Scheduler expression in UTC.
    AllowedPattern: '^cron\(\S+ \S+ (\? \S+ [^?\s]+|[^?\s]+ \S+ \?) \S+\)$|^rate\([1-9]\d* (minute|hour|day)s?\)$'
    ConstraintDescription: must be like rate(1 day), or like cron(0 8 ? * MON *) with six fields and a ? for one of the two days
  Include:
    Type: String
    Default: ""
    Description: Name patterns of the only tables to scan, such as prod-*, separated by commas. Empty for all.
  Exclude:
    Type: String
    Default: ""
    Description: Name patterns of tables to leave out, separated by commas.
  GroupBy:
    Type: String
    Default: ""
    Description: A tag such as team, or account or region. Each group then gets a digest of its own, on the group topics.
  PricesFile:
    Type: String
    Default: ""
    AllowedValues: ["", prices.csv]
    Description: prices.csv to use the rates in the file of that name, which must lie beside this template during sam build.
  Settings:
    Type: String
    Default: ""
    Description: 'Any other settings, as the JSON of an event, such as {"min_saving_usd": 20}.'
    AllowedPattern: '^$|^\s*\{[\s\S]*\}\s*$'
    ConstraintDescription: must be a JSON object, or empty
  KeyspacesSelectAllTables:
    Type: String
    Default: "false"
    AllowedValues: ["false", "true"]
    Description: Needed for advice on Keyspaces. Grants cassandra:Select on every table, which describes it but can also read its rows.

  SlackWebhookParameter:
    Type: String
    Default: ""
    Description: Name of the Parameter Store parameter, in this region, that holds a Slack webhook's URL.
    AllowedPattern: '^(/[\w.-]+)*$'
    ConstraintDescription: must be a parameter's name with its leading slash, such as /tablefit/slack-webhook, and not the URL
  SlackWebhookSecretArn:
    Type: String
    Default: ""
    Description: Or the full ARN of the Secrets Manager secret that holds it.
    AllowedPattern: '^$|^arn:[a-z-]+:secretsmanager:[a-z0-9-]+:\d{12}:secret:[\w/+=.@-]+-[A-Za-z0-9]{6}$'
    ConstraintDescription: must be a secret's full ARN, and not the URL
  SlackWebhookKeyArn:
    Type: String
    Default: ""
    Description: ARN of the KMS key that encrypts the URL, if it is a key of your own.
    AllowedPattern: '^$|^arn:[a-z-]+:kms:[a-z0-9-]+:\d{12}:key/[\w-]+$'
    ConstraintDescription: must be a key's ARN, and not an alias
  SlackWorkspaceId:
    Type: String
    Default: ""
    Description: To post through Amazon Q Developer in chat applications (Chatbot), the id of a workspace authorised there.
    AllowedPattern: '^[0-9A-Z]*$'
    ConstraintDescription: must be an id such as T0123ABCD, and not a name
  SlackChannelId:
    Type: String
    Default: ""
    Description: Id of the channel in that workspace.
    AllowedPattern: '^[0-9A-Z]*$'
    ConstraintDescription: must be an id such as C0123ABCD, and not a name

  Regions:
    Type: String
    Default: ""
    Description: Regions to scan, separated by commas, or all. Empty for this one.
    AllowedPattern: '^$|^all$|^[a-z]+(-[a-z]+)+-\d+(, *[a-z]+(-[a-z]+)+-\d+)*$'
    ConstraintDescription: must be all, or like us-east-1,eu-west-1
  Accounts:
    Type: String
    Default: ""
    Description: Ids of the accounts to scan, separated by commas. Empty for this one.
    AllowedPattern: '^$|^\d{12}(,\d{12})*$'
    ConstraintDescription: must be ids of 12 digits, separated by commas without spaces
  Organization:
    Type: String
    Default: "false"
    AllowedValues: ["false", "true"]
    Description: Scan every account of the AWS Organization. This account must be its management account or a delegated administrator.
  RoleName:
    Type: String
    Default: tablefit-reader
    Description: Role to assume in other accounts, as made by member-role.yaml.
    AllowedPattern: '^([\w+=,.@-]+/)*[\w+=,.@-]{1,64}$'
    ConstraintDescription: must be a role's name, after its path if it has one, without a leading slash
  ExternalId:
    Type: String
    Default: ""
    NoEcho: true
    Description: External id that the role requires, if any.
    AllowedPattern: '^$|^[\w+=,.@:/-]{2,}$'
  FanOut:
    Type: String
    Default: "false"
    AllowedValues: ["false", "true"]
    Description: Run on Step Functions, with a worker for each account and region, for a scan that needs more than 15 minutes.
  FanOutWorkers:
    Type: String
    Default: "20"
    AllowedPattern: '^[1-9]\d{0,2}$'
    ConstraintDescription: must be a whole number from 1 to 999
    Description: With FanOut, the most workers at once. Each counts against this account's Lambda concurrency.

  Architecture:
    Type: String
    Default: arm64
    AllowedValues: [arm64, x86_64]
    Description: 'arm64 costs less. For x86_64, first build with: ARCHITECTURES="arm64 x86_64" sam build'
  MemorySize:
    Type: Number
    # Lambda gives one whole core at this size, and the replay is bound by the processor.
    Default: 1769
    MinValue: 1769
    MaxValue: 10240
    Description: The advisor's memory in MB. Only tens of thousands of tables need more.
  KeepState:
    Type: String
    Default: "true"
    AllowedValues: ["true", "false"]
    Description: Keep the full reports, and a record of what was sent, in a private bucket. Without it every run sends all of its advice.
  ReportRetentionDays:
    Type: Number
    Default: 400
    MinValue: 1
    Description: Days to keep each run's full report.
  LogRetentionDays:
    Type: Number
    Default: 90
    AllowedValues: [1, 3, 5, 7, 14, 30, 60, 90, 120, 150, 180, 365, 400, 545, 731, 1096, 1827, 2192, 2557, 2922, 3288, 3653]
    Description: Days to keep the functions' logs.

Rules:
  OneWebhook:
    RuleCondition: !Not [!Equals [!Ref SlackWebhookParameter, ""]]
    Assertions:
      - Assert: !Equals [!Ref SlackWebhookSecretArn, ""]
        AssertDescription: Give SlackWebhookParameter or SlackWebhookSecretArn, not both.
  WorkspaceWithChannel:
    RuleCondition: !Or [!Not [!Equals [!Ref SlackWorkspaceId, ""]], !Not [!Equals [!Ref SlackChannelId, ""]]]
    Assertions:
      - Assert: !And [!Not [!Equals [!Ref SlackWorkspaceId, ""]], !Not [!Equals [!Ref SlackChannelId, ""]]]
        AssertDescription: Give both SlackWorkspaceId and SlackChannelId, or neither.
  ChatbotInThisRegion:
    RuleCondition: !Not [!Equals [!Ref SlackWorkspaceId, ""]]
    Assertions:
      - Assert: !Not [{Fn::Contains: [[us-gov-east-1, us-gov-west-1, cn-north-1, cn-northwest-1], !Ref AWS::Region]}]
        AssertDescription: GovCloud and China have no Chatbot. Use a Slack webhook.

Conditions:
  HasEmail: !Not [!Equals [!Ref Email, ""]]
  KeepsState: !Equals [!Ref KeepState, "true"]
  FansOut: !Equals [!Ref FanOut, "true"]
  HasBucket: !Or [!Condition KeepsState, !Condition FansOut]
  SelectsAllTables: !Equals [!Ref KeyspacesSelectAllTables, "true"]
  HasAccounts: !Not [!Equals [!Ref Accounts, ""]]
  HasOrganization: !Equals [!Ref Organization, "true"]
  HasWebhookParameter: !Not [!Equals [!Ref SlackWebhookParameter, ""]]
  HasWebhookSecret: !Not [!Equals [!Ref SlackWebhookSecretArn, ""]]
  HasWebhookKey: !Not [!Equals [!Ref SlackWebhookKeyArn, ""]]
  HasWebhook: !Or [!Condition HasWebhookParameter, !Condition HasWebhookSecret]
  # By region, because cfn-lint does not follow a condition on the partition.
  LacksChatbot: !Or
    - !Equals [!Ref AWS::Region, us-gov-east-1]
    - !Equals [!Ref AWS::Region, us-gov-west-1]
    - !Equals [!Ref AWS::Region, cn-north-1]
    - !Equals [!Ref AWS::Region, cn-northwest-1]
  HasChatbot: !And
    - !Not [!Equals [!Ref SlackWorkspaceId, ""]]
    - !Not [!Equals [!Ref SlackChannelId, ""]]
    - !Not [!Condition LacksChatbot]
  HasNoDestination: !Not [!Or [!Condition HasEmail, !Condition HasWebhook, !Condition HasChatbot]]

Resources:
  # The advisor

  AdvisorFunction:
    Type: AWS::Serverless::Function
    Metadata:
      BuildMethod: makefile
      # sam build compiles from here. A sam deploy without it uploads CodeUri as it is, so that is not the root.
      ProjectRootDirectory: .
    Properties:
      Description: Advises on the capacity of DynamoDB and Keyspaces tables
      CodeUri: functions/advisor
      Handler: bootstrap
      Runtime: provided.al2023
      Architectures: [!Ref Architecture]
      MemorySize: !Ref MemorySize
      Timeout: 900
      Role: !GetAtt AdvisorRole.Arn
      LoggingConfig:
        LogGroup: !Ref AdvisorLogs
      Environment:
        Variables:
          TABLEFIT_TOPIC_ARN: !Ref TextTopic
          TABLEFIT_JSON_TOPIC_ARN: !Ref JsonTopic
          TABLEFIT_CHAT_TOPIC_ARN: !If [HasChatbot, !Ref ChatTopic, ""]
          TABLEFIT_GROUP_TOPIC_ARN: !Ref GroupTextTopic
          TABLEFIT_GROUP_JSON_TOPIC_ARN: !Ref GroupJsonTopic
          TABLEFIT_BUCKET: !If [KeepsState, !Ref Bucket, ""]
          # Spelled out, because the state machine refers to this function.
          TABLEFIT_STATE_MACHINE_ARN: !If
            - FansOut
            - !Sub arn:${AWS::Partition}:states:${AWS::Region}:${AWS::AccountId}:stateMachine:${AWS::StackName}
            - ""
          TABLEFIT_SCRATCH_BUCKET: !If [FansOut, !Ref Bucket, ""]
          TABLEFIT_INCLUDE: !Ref Include
          TABLEFIT_EXCLUDE: !Ref Exclude
          TABLEFIT_GROUP_BY: !Ref GroupBy
          TABLEFIT_PRICES_FILE: !Ref PricesFile
          TABLEFIT_SETTINGS: !Ref Settings
          TABLEFIT_REGIONS: !Ref Regions
          TABLEFIT_ACCOUNTS: !Ref Accounts
          TABLEFIT_ORGANIZATION: !Ref Organization
          TABLEFIT_ROLE_NAME: !Ref RoleName
          TABLEFIT_EXTERNAL_ID: !Ref ExternalId
      EventInvokeConfig:
        MaximumRetryAttempts: 2
        DestinationConfig:
          OnFailure: {Type: SQS, Destination: !GetAtt FailedRuns.Arn}
      Events:
        Tick:
          Type: ScheduleV2
          Properties:
            ScheduleExpression: !Ref Schedule
            # SAM's own name for it would be the same in every stack.
            OmitName: true
            # The one value that every delivery of a tick has in common.
            Input: '{"scheduled_time": "<aws.scheduler.scheduled-time>"}'
            DeadLetterConfig: {Arn: !GetAtt FailedRuns.Arn}

  AdvisorRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Action: sts:AssumeRole, Principal: {Service: lambda.amazonaws.com}}
      Policies:
        # The same as in member-role.yaml. It covers every region, because a table's
        # replicas are read wherever they are.
        - PolicyName: read-tables
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Sid: TakeNoResource
                Effect: Allow
                Action:
                  - application-autoscaling:DescribeScalableTargets
                  - application-autoscaling:DescribeScalingActivities
                  - application-autoscaling:DescribeScalingPolicies
                  - application-autoscaling:DescribeScheduledActions
                  - cloudwatch:GetMetricData
                  - cloudwatch:ListMetrics
                  - config:DescribeConfigurationRecorders
                  - config:DescribeConfigurationRecorderStatus
                  - dynamodb:DescribeLimits
                  - dynamodb:ListGlobalTables
                  - dynamodb:ListTables
                  - savingsplans:DescribeSavingsPlans
                  - tag:GetResources
                Resource: "*"
              - Effect: Allow
                Action:
                  - dynamodb:DescribeTable
                  - dynamodb:ListTagsOfResource
                Resource: !Sub arn:${AWS::Partition}:dynamodb:*:${AWS::AccountId}:table/*
              - Effect: Allow
                Action: account:ListRegions
                Resource: !Sub arn:${AWS::Partition}:account::${AWS::AccountId}:account
              # Not system*, which would take in the rows of a keyspace named system_of_record.
              - Effect: Allow
                Action: cassandra:Select
                Resource: !If
                  - SelectsAllTables
                  - - !Sub arn:${AWS::Partition}:cassandra:*:${AWS::AccountId}:/keyspace/*
                  - - !Sub arn:${AWS::Partition}:cassandra:*:${AWS::AccountId}:/keyspace/system/*
                    - !Sub arn:${AWS::Partition}:cassandra:*:${AWS::AccountId}:/keyspace/system_schema/*
                    - !Sub arn:${AWS::Partition}:cassandra:*:${AWS::AccountId}:/keyspace/system_schema_mcs/*
                    - !Sub arn:${AWS::Partition}:cassandra:*:${AWS::AccountId}:/keyspace/system_multiregion_info/*
        - PolicyName: run
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - {Effect: Allow, Action: pricing:GetProducts, Resource: "*"}
              - Effect: Allow
                Action: [sns:Publish, sns:ListSubscriptionsByTopic]
                Resource: [!Ref TextTopic, !Ref JsonTopic, !If [HasChatbot, !Ref ChatTopic, !Ref AWS::NoValue]]
              - Effect: Allow
                Action: [sns:Publish, sns:ListSubscriptionsByTopic, sns:GetSubscriptionAttributes]
                Resource: [!Ref GroupTextTopic, !Ref GroupJsonTopic]
              - {Effect: Allow, Action: [logs:CreateLogStream, logs:PutLogEvents], Resource: !GetAtt AdvisorLogs.Arn}
              - {Effect: Allow, Action: sqs:SendMessage, Resource: !GetAtt FailedRuns.Arn}
        - !If
          - KeepsState
          - PolicyName: keep-state
            PolicyDocument:
              Version: "2012-10-17"
              Statement:
                - {Effect: Allow, Action: [s3:GetObject, s3:PutObject], Resource: !Sub "${Bucket.Arn}/state/*"}
                - {Effect: Allow, Action: s3:PutObject, Resource: !Sub "${Bucket.Arn}/reports/*"}
                # Without this, S3 reports a missing object as denied.
                - {Effect: Allow, Action: s3:ListBucket, Resource: !GetAtt Bucket.Arn}
          - !Ref AWS::NoValue
        - !If
          - FansOut
          - PolicyName: fan-out
            PolicyDocument:
              Version: "2012-10-17"
              Statement:
                - Effect: Allow
                  Action: states:StartExecution
                  Resource: !Sub arn:${AWS::Partition}:states:${AWS::Region}:${AWS::AccountId}:stateMachine:${AWS::StackName}
                - {Effect: Allow, Action: [s3:GetObject, s3:PutObject], Resource: !Sub "${Bucket.Arn}/scratch/*"}
                - {Effect: Allow, Action: s3:ListBucket, Resource: !GetAtt Bucket.Arn}
          - !Ref AWS::NoValue
        - !If
          - HasAccounts
          - PolicyName: enter-accounts
            PolicyDocument:
              Version: "2012-10-17"
              Statement:
                - Effect: Allow
                  Action: sts:AssumeRole
                  Resource: !Sub arn:${AWS::Partition}:iam::*:role/${RoleName}
                  Condition:
                    StringEquals: {aws:ResourceAccount: !Split [",", !Ref Accounts]}
          - !Ref AWS::NoValue
        - !If
          - HasOrganization
          - PolicyName: enter-organization
            PolicyDocument:
              Version: "2012-10-17"
              Statement:
                - {Effect: Allow, Action: organizations:ListAccounts, Resource: "*"}
                - Effect: Allow
                  Action: sts:AssumeRole
                  Resource: !Sub arn:${AWS::Partition}:iam::*:role/${RoleName}
                  Condition:
                    StringEquals: {aws:ResourceOrgID: !Sub "${!aws:PrincipalOrgID}"}
          - !Ref AWS::NoValue

  AdvisorLogs:
    Type: AWS::Logs::LogGroup
    DeletionPolicy: Delete
    UpdateReplacePolicy: Delete
    Properties:
      RetentionInDays: !Ref LogRetentionDays

  # The advisor checks its settings, so that a mistake fails the deployment. This creates nothing.
  SettingsCheck:
    Type: Custom::SettingsCheck
    # CloudFormation sends no Delete for what it retains, so a broken function cannot hold up a deletion.
    DeletionPolicy: Retain
    UpdateReplacePolicy: Retain
    Properties:
      ServiceToken: !GetAtt AdvisorFunction.Arn
      ServiceTimeout: 120
      # It is refused unless WatchFunction can read it.
      Schedule: !Ref Schedule
      # A build that lacks this architecture cannot answer, and so is rolled back.
      Architecture: !Ref Architecture
      # A change to any of these brings a new check. WatchFunction counts a new schedule from then.
      Parameters:
        - !Ref Settings
        - !Ref Include
        - !Ref Exclude
        - !Ref GroupBy
        - !Ref PricesFile
        - !Ref Regions
        - !Ref Accounts
        - !Ref Organization
        - !Ref RoleName
        - !Ref Schedule

  # Topics. CloudWatch cannot send an alarm to a topic under the AWS managed key, and a key
  # of the stack's own would cost more than all the rest, so they are not encrypted at rest.

  TextTopic:
    Type: AWS::SNS::Topic
    Properties:
      DisplayName: tablefit

  JsonTopic:
    Type: AWS::SNS::Topic

  # Groups' digests stay off the topics above, where a subscriber with no filter policy would get them all.
  GroupTextTopic:
    Type: AWS::SNS::Topic
    Properties:
      DisplayName: tablefit

  GroupJsonTopic:
    Type: AWS::SNS::Topic

  EmailSubscription:
    Type: AWS::SNS::Subscription
    Condition: HasEmail
    Properties:
      TopicArn: !Ref TextTopic
      Protocol: email
      Endpoint: !Ref Email

  # Failed runs

  FailedRuns:
    Type: AWS::SQS::Queue
    DeletionPolicy: Delete
    UpdateReplacePolicy: Delete
    Properties:
      MessageRetentionPeriod: 1209600
      SqsManagedSseEnabled: true

  RunFailedAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: !Sub A run of tablefit failed, so advice may be missing. The cause is in the log group ${AdvisorLogs}.
      Namespace: AWS/Lambda
      MetricName: Errors
      Dimensions: [{Name: FunctionName, Value: !Ref AdvisorFunction}]
      Statistic: Sum
      # Lambda dates an error from the start of the invocation, up to 15 minutes earlier.
      Period: 300
      EvaluationPeriods: 6
      DatapointsToAlarm: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions:
        - !Ref TextTopic
        - !If [HasChatbot, !Ref ChatTopic, !Ref AWS::NoValue]
        - !If [HasWebhook, !Ref SlackAlarmTopic, !Ref AWS::NoValue]

  RunLostAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: !Sub A run of tablefit could not start, or failed on every try. Read and then purge the queue ${FailedRuns.QueueName}.
      Namespace: AWS/SQS
      MetricName: ApproximateNumberOfMessagesVisible
      Dimensions: [{Name: QueueName, Value: !GetAtt FailedRuns.QueueName}]
      Statistic: Maximum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions:
        - !Ref TextTopic
        - !If [HasChatbot, !Ref ChatTopic, !Ref AWS::NoValue]
        - !If [HasWebhook, !Ref SlackAlarmTopic, !Ref AWS::NoValue]

  # Missed runs. An alarm looks back seven days at most, which is too short even for a weekly
  # schedule. So a function compares the schedule with the advisor's last invocation.

  WatchFunction:
    Type: AWS::Serverless::Function
    DependsOn: SettingsCheck
    Metadata:
      BuildMethod: makefile
      ProjectRootDirectory: .
    Properties:
      Description: Fails while a scheduled run of tablefit is overdue
      CodeUri: functions/watch
      Handler: bootstrap
      Runtime: provided.al2023
      Architectures: [!Ref Architecture]
      MemorySize: 128
      Timeout: 60
      Role: !GetAtt WatchRole.Arn
      LoggingConfig:
        LogGroup: !Ref WatchLogs
      EventInvokeConfig:
        MaximumRetryAttempts: 0
      Events:
        # An EventBridge rule, so that it does not stop when Scheduler does.
        Hourly:
          Type: Schedule
          Properties:
            Schedule: rate(1 hour)
            Input: !Sub '{"function": "${AdvisorFunction}", "schedule": "${Schedule}"}'

  WatchRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Action: sts:AssumeRole, Principal: {Service: lambda.amazonaws.com}}
      Policies:
        - PolicyName: run
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - {Effect: Allow, Action: cloudwatch:GetMetricData, Resource: "*"}
              - {Effect: Allow, Action: [logs:CreateLogStream, logs:PutLogEvents], Resource: !GetAtt WatchLogs.Arn}

  WatchLogs:
    Type: AWS::Logs::LogGroup
    DeletionPolicy: Delete
    UpdateReplacePolicy: Delete
    Properties:
      RetentionInDays: !Ref LogRetentionDays

  RunMissedAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: !Sub A scheduled run of tablefit did not start. Check its schedule in EventBridge Scheduler. Details are in the log group ${WatchLogs}.
      Namespace: AWS/Lambda
      MetricName: Errors
      Dimensions: [{Name: FunctionName, Value: !Ref WatchFunction}]
      Statistic: Sum
      # One error may be a passing fault, or a new stack whose metrics have not arrived.
      Period: 3600
      EvaluationPeriods: 3
      DatapointsToAlarm: 2
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions:
        - !Ref TextTopic
        - !If [HasChatbot, !Ref ChatTopic, !Ref AWS::NoValue]
        - !If [HasWebhook, !Ref SlackAlarmTopic, !Ref AWS::NoValue]

  # State and reports

  Bucket:
    Type: AWS::S3::Bucket
    Condition: HasBucket
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      BucketEncryption:
        ServerSideEncryptionConfiguration:
          - ServerSideEncryptionByDefault: {SSEAlgorithm: AES256}
      OwnershipControls:
        Rules: [{ObjectOwnership: BucketOwnerEnforced}]
      PublicAccessBlockConfiguration:
        BlockPublicAcls: true
        BlockPublicPolicy: true
        IgnorePublicAcls: true
        RestrictPublicBuckets: true
      LifecycleConfiguration:
        Rules:
          - {Id: expire-reports, Status: Enabled, Prefix: reports/, ExpirationInDays: !Ref ReportRetentionDays}
          # Long enough to redrive a merge that failed before a weekend.
          - {Id: expire-scratch, Status: Enabled, Prefix: scratch/, ExpirationInDays: 4}

  BucketPolicy:
    Type: AWS::S3::BucketPolicy
    Condition: HasBucket
    # A bucket that outlives the stack stays TLS-only.
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      Bucket: !Ref Bucket
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Deny
            Principal: "*"
            Action: s3:*
            Resource: [!GetAtt Bucket.Arn, !Sub "${Bucket.Arn}/*"]
            Condition:
              Bool: {aws:SecureTransport: "false"}

  ReportReaderPolicy:
    Type: AWS::IAM::ManagedPolicy
    Condition: KeepsState
    # It stays with the bucket. IAM refuses to delete a policy that is attached, which would fail the stack's deletion.
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      Description: Opens the full reports that tablefit's digests link to
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Action: s3:GetObject, Resource: !Sub "${Bucket.Arn}/reports/*"}
          - Effect: Allow
            Action: s3:ListBucket
            Resource: !GetAtt Bucket.Arn
            Condition:
              StringLike: {s3:prefix: reports/*}

  # A worker for each account and region. Results go through the bucket, so a state holds
  # only the name of the run, a shard and a count.

  StateMachine:
    Type: AWS::StepFunctions::StateMachine
    Condition: FansOut
    Properties:
      StateMachineName: !Ref AWS::StackName
      RoleArn: !GetAtt StateMachineRole.Arn
      Definition:
        Comment: Scans each account and region apart, and sends one digest. The input is an event of the advisor.
        # Workers decline to start after 10 hours, which leaves time for the merge.
        TimeoutSeconds: 86400
        StartAt: Plan
        States:
          Plan:
            Type: Task
            Resource: !Sub arn:${AWS::Partition}:states:::lambda:invoke
            Parameters:
              FunctionName: !GetAtt AdvisorFunction.Arn
              Payload: {step: plan, event.$: $}
            ResultSelector:
              run.$: $.Payload.next.run
              # CloudFormation passes every parameter as a string.
              workers.$: !Sub States.StringToJson('${FanOutWorkers}')
            Retry:
              - {ErrorEquals: [Lambda.TooManyRequestsException], IntervalSeconds: 5, MaxDelaySeconds: 120, MaxAttempts: 30, JitterStrategy: FULL}
              - {ErrorEquals: [States.ALL], IntervalSeconds: 60, MaxAttempts: 2}
            Next: Shards
          Shards:
            Type: Map
            Label: Shards
            ItemReader:
              Resource: !Sub arn:${AWS::Partition}:states:::s3:getObject
              ReaderConfig: {InputType: JSON}
              Parameters:
                Bucket: !Ref Bucket
                Key.$: States.Format('scratch/{}/shards.json', $.run)
            ItemSelector:
              next: {run.$: $.run, shard.$: $$.Map.Item.Value}
            MaxConcurrencyPath: $.workers
            ToleratedFailurePercentage: 100
            ItemProcessor:
              # An Express child would end after five minutes.
              ProcessorConfig: {Mode: DISTRIBUTED, ExecutionType: STANDARD}
              StartAt: Scan
              States:
                Scan:
                  Type: Task
                  Resource: !Sub arn:${AWS::Partition}:states:::lambda:invoke
                  Parameters:
                    FunctionName: !GetAtt AdvisorFunction.Arn
                    Payload: {step: scan, task.$: $.next}
                  OutputPath: $.Payload
                  Retry:
                    - {ErrorEquals: [Lambda.TooManyRequestsException], IntervalSeconds: 5, MaxDelaySeconds: 120, MaxAttempts: 30, JitterStrategy: FULL}
                    - {ErrorEquals: [States.ALL], IntervalSeconds: 15, MaxAttempts: 2}
                  Catch:
                    - {ErrorEquals: [States.ALL], ResultPath: $.failure, Next: GiveUp}
                  Next: AnyLeft
                AnyLeft:
                  Type: Choice
                  Choices:
                    - {Variable: $.next, IsPresent: true, Next: Scan}
                  Default: Done
                # This only records the cause. The merge sees for itself what is missing.
                GiveUp:
                  Type: Task
                  Resource: !Sub arn:${AWS::Partition}:states:::lambda:invoke
                  Parameters:
                    FunctionName: !GetAtt AdvisorFunction.Arn
                    Payload: {step: give-up, task.$: $.next, failure.$: $.failure}
                  OutputPath: $.Payload
                  Catch:
                    - {ErrorEquals: [States.ALL], Next: Done}
                  Next: AnyLeft
                # The outputs of all shards together must fit in 256 KiB.
                Done: {Type: Pass, Result: 1, End: true}
            ResultPath: $.scanned
            Catch:
              - {ErrorEquals: [States.ALL], ResultPath: $.failure, Next: Merge}
            Next: Merge
          Merge:
            Type: Task
            Resource: !Sub arn:${AWS::Partition}:states:::lambda:invoke
            Parameters:
              FunctionName: !GetAtt AdvisorFunction.Arn
              Payload: {step: merge, task: {run.$: $.run}}
            OutputPath: $.Payload
            Retry:
              - {ErrorEquals: [Lambda.TooManyRequestsException], IntervalSeconds: 5, MaxDelaySeconds: 120, MaxAttempts: 30, JitterStrategy: FULL}
              - {ErrorEquals: [States.ALL], IntervalSeconds: 60, MaxAttempts: 2}
            End: true

  StateMachineRole:
    Type: AWS::IAM::Role
    Condition: FansOut
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: sts:AssumeRole
            Principal: {Service: states.amazonaws.com}
            Condition:
              StringEquals: {aws:SourceAccount: !Ref AWS::AccountId}
      Policies:
        - PolicyName: run
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - {Effect: Allow, Action: lambda:InvokeFunction, Resource: !GetAtt AdvisorFunction.Arn}
              - {Effect: Allow, Action: s3:GetObject, Resource: !Sub "${Bucket.Arn}/scratch/*/shards.json"}
              # A Distributed Map runs each shard as an execution of its own state machine.
              - Effect: Allow
                Action: states:StartExecution
                Resource: !Sub arn:${AWS::Partition}:states:${AWS::Region}:${AWS::AccountId}:stateMachine:${AWS::StackName}
              - Effect: Allow
                Action: [states:DescribeExecution, states:StopExecution]
                Resource:
                  - !Sub arn:${AWS::Partition}:states:${AWS::Region}:${AWS::AccountId}:execution:${AWS::StackName}:*
                  - !Sub arn:${AWS::Partition}:states:${AWS::Region}:${AWS::AccountId}:execution:${AWS::StackName}/Shards:*

  FanOutFailedAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: FansOut
    Properties:
      AlarmDescription: !Sub A run of tablefit ended without its digest. See the last execution of the state machine ${AWS::StackName}.
      Metrics:
        - {Id: lost, Expression: SUM(METRICS())}
        - Id: failed
          ReturnData: false
          MetricStat:
            Metric: {Namespace: AWS/States, MetricName: ExecutionsFailed, Dimensions: [{Name: StateMachineArn, Value: !Ref StateMachine}]}
            Period: 300
            Stat: Sum
        - Id: late
          ReturnData: false
          MetricStat:
            Metric: {Namespace: AWS/States, MetricName: ExecutionsTimedOut, Dimensions: [{Name: StateMachineArn, Value: !Ref StateMachine}]}
            Period: 300
            Stat: Sum
      EvaluationPeriods: 6
      DatapointsToAlarm: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions:
        - !Ref TextTopic
        - !If [HasChatbot, !Ref ChatTopic, !Ref AWS::NoValue]
        - !If [HasWebhook, !Ref SlackAlarmTopic, !Ref AWS::NoValue]

  # Slack through an incoming webhook

  SlackFunction:
    Type: AWS::Serverless::Function
    Condition: HasWebhook
    Metadata:
      BuildMethod: makefile
      ProjectRootDirectory: .
    Properties:
      Description: Posts tablefit's digests and alarms to Slack
      CodeUri: functions/slack
      Handler: bootstrap
      Runtime: provided.al2023
      Architectures: [!Ref Architecture]
      MemorySize: 128
      # Long enough to wait out Slack's Retry-After.
      Timeout: 120
      Role: !GetAtt SlackRole.Arn
      LoggingConfig:
        LogGroup: !Ref SlackLogs
      Environment:
        Variables:
          TABLEFIT_SLACK_WEBHOOK_PARAMETER: !Ref SlackWebhookParameter
          TABLEFIT_SLACK_WEBHOOK_SECRET: !Ref SlackWebhookSecretArn
      EventInvokeConfig:
        MaximumRetryAttempts: 2
        DestinationConfig:
          OnFailure: {Type: SQS, Destination: !GetAtt SlackDeadLetters.Arn}
      Events:
        Digest:
          Type: SNS
          Properties:
            Topic: !Ref JsonTopic
            RedrivePolicy: {deadLetterTargetArn: !GetAtt SlackDeadLetters.Arn}
        GroupDigest:
          Type: SNS
          Properties:
            Topic: !Ref GroupJsonTopic
            RedrivePolicy: {deadLetterTargetArn: !GetAtt SlackDeadLetters.Arn}
        Alarm:
          Type: SNS
          Properties:
            Topic: !Ref SlackAlarmTopic
            RedrivePolicy: {deadLetterTargetArn: !GetAtt SlackDeadLetters.Arn}

  # Alarms stay off the JSON topic, whose subscribers expect digests.
  SlackAlarmTopic:
    Type: AWS::SNS::Topic
    Condition: HasWebhook

  SlackRole:
    Type: AWS::IAM::Role
    Condition: HasWebhook
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Action: sts:AssumeRole, Principal: {Service: lambda.amazonaws.com}}
      Policies:
        - PolicyName: run
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - !If
                - HasWebhookParameter
                - Effect: Allow
                  Action: ssm:GetParameter
                  Resource: !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter${SlackWebhookParameter}
                - !Ref AWS::NoValue
              - !If
                - HasWebhookSecret
                - {Effect: Allow, Action: secretsmanager:GetSecretValue, Resource: !Ref SlackWebhookSecretArn}
                - !Ref AWS::NoValue
              - !If
                - HasWebhookKey
                - Effect: Allow
                  Action: kms:Decrypt
                  Resource: !Ref SlackWebhookKeyArn
                  Condition:
                    StringLike: {kms:ViaService: [ssm.*, secretsmanager.*]}
                - !Ref AWS::NoValue
              - {Effect: Allow, Action: [logs:CreateLogStream, logs:PutLogEvents], Resource: !GetAtt SlackLogs.Arn}
              - {Effect: Allow, Action: sqs:SendMessage, Resource: !GetAtt SlackDeadLetters.Arn}

  SlackLogs:
    Type: AWS::Logs::LogGroup
    Condition: HasWebhook
    DeletionPolicy: Delete
    UpdateReplacePolicy: Delete
    Properties:
      RetentionInDays: !Ref LogRetentionDays

  SlackDeadLetters:
    Type: AWS::SQS::Queue
    Condition: HasWebhook
    DeletionPolicy: Delete
    UpdateReplacePolicy: Delete
    Properties:
      MessageRetentionPeriod: 1209600
      SqsManagedSseEnabled: true

  SlackDeadLettersPolicy:
    Type: AWS::SQS::QueuePolicy
    Condition: HasWebhook
    Properties:
      Queues: [!Ref SlackDeadLetters]
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: sns.amazonaws.com}
            Action: sqs:SendMessage
            Resource: !GetAtt SlackDeadLetters.Arn
            Condition:
              ArnEquals: {aws:SourceArn: [!Ref JsonTopic, !Ref GroupJsonTopic, !Ref SlackAlarmTopic]}

  SlackLostAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: HasWebhook
    Properties:
      AlarmDescription: !Sub A message from tablefit did not reach Slack. Read and then purge the queue ${SlackDeadLetters.QueueName}.
      Namespace: AWS/SQS
      MetricName: ApproximateNumberOfMessagesVisible
      Dimensions: [{Name: QueueName, Value: !GetAtt SlackDeadLetters.QueueName}]
      Statistic: Maximum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions:
        - !Ref TextTopic
        - !If [HasChatbot, !Ref ChatTopic, !Ref AWS::NoValue]
        - !Ref SlackAlarmTopic

  # Slack through Amazon Q Developer in chat applications

  ChatTopic:
    Type: AWS::SNS::Topic
    Condition: HasChatbot

  ChatRole:
    Type: AWS::IAM::Role
    Condition: HasChatbot
    Properties:
      Description: Grants nothing. A chat channel must have a role, even if it only receives messages.
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Action: sts:AssumeRole, Principal: {Service: chatbot.amazonaws.com}}

  ChatChannel:
    Type: AWS::Chatbot::SlackChannelConfiguration
    Condition: HasChatbot
    Properties:
      # The name must be unique in the account, across regions.
      ConfigurationName: !Sub ${AWS::StackName}-${AWS::Region}
      SlackWorkspaceId: !Ref SlackWorkspaceId
      SlackChannelId: !Ref SlackChannelId
      SnsTopicArns: [!Ref ChatTopic]
      IamRoleArn: !GetAtt ChatRole.Arn
      # Left out, the guardrail would be AdministratorAccess.
      GuardrailPolicies: [!Sub "arn:${AWS::Partition}:iam::aws:policy/AWSDenyAll"]

Outputs:
  NoDestination:
    Condition: HasNoDestination
    Description: Warning
    Value: Nobody gets the digest or the alarms. Deploy with Email or a Slack parameter, or subscribe to TextTopicArn.
  NextStep:
    Condition: HasEmail
    Description: Needed once for each new address
    Value: !Sub Confirm the subscription in the email that AWS sent to ${Email}. Nothing arrives until then.
  FunctionName:
    Description: The function to invoke for a run by hand
    Value: !Ref AdvisorFunction
  AdvisorRoleArn:
    Description: The role that member-role.yaml must trust
    Value: !GetAtt AdvisorRole.Arn
  TextTopicArn:
    Description: Digests as plain text, and the alarms
    Value: !Ref TextTopic
  JsonTopicArn:
    Description: Digests as JSON, for queues and functions
    Value: !Ref JsonTopic
  GroupTextTopicArn:
    Description: With GroupBy, each group's digest as plain text. Subscribe with a filter policy on group
    Value: !Ref GroupTextTopic
  GroupJsonTopicArn:
    Description: The same as JSON
    Value: !Ref GroupJsonTopic
  FailedRunsQueue:
    Description: Events of runs that could not start or failed on every try
    Value: !Ref FailedRuns
  StateMachineArn:
    Condition: FansOut
    Description: Has an execution for each run
    Value: !Ref StateMachine
  BucketName:
    Condition: HasBucket
    Description: Holds each run's full report under reports/
    Value: !Ref Bucket
  ReportReaderPolicyArn:
    Condition: KeepsState
    Description: Attach this to the roles of those who open the full report
    Value: !Ref ReportReaderPolicy
