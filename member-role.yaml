AWSTemplateFormatVersion: "2010-09-09"
Description: The role through which tablefit reads one account's table settings and metrics. Roles are global, so deploy it to one region.

Parameters:
  TrustedRoleArns:
    Type: CommaDelimitedList
    Description: The AdvisorRoleArn output of the tablefit stack, and any role whose users run tablefit scan.
    AllowedPattern: '^arn:[a-z-]+:iam::\d{12}:role/[\w+=.@/-]+$'
    ConstraintDescription: must be the ARNs of roles, separated by commas
  RoleName:
    Type: String
    Default: tablefit-reader
    Description: The same as in the tablefit stack.
    AllowedPattern: '^[\w+=,.@-]{1,64}$'
  ExternalId:
    Type: String
    Default: ""
    NoEcho: true
    Description: External id to require, if any. The same as in the tablefit stack.
    AllowedPattern: '^$|^[\w+=,.@:/-]{2,}$'
  KeyspacesSelectAllTables:
    Type: String
    Default: "false"
    AllowedValues: ["false", "true"]
    Description: Needed for advice on Keyspaces. Grants cassandra:Select on every table, which describes it but can also read its rows.

Conditions:
  HasExternalId: !Not [!Equals [!Ref ExternalId, ""]]
  SelectsAllTables: !Equals [!Ref KeyspacesSelectAllTables, "true"]

Resources:
  MemberRole:
    Type: AWS::IAM::Role
    Properties:
      RoleName: !Ref RoleName
      Description: Lets tablefit read tables' settings and metrics
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: sts:AssumeRole
            Principal: {AWS: !Ref TrustedRoleArns}
            Condition: !If
              - HasExternalId
              - StringEquals:
                  sts:ExternalId: !Ref ExternalId
              - !Ref AWS::NoValue
      Policies:
        # The same as in template.yaml. It covers every region, because a table's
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
                  - cloudformation:ListStackResources
                  - cloudformation:ListStacks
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
