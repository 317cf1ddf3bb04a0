package recommender

import "tablefit/advice"

type Announced = advice.Announced

const AnnouncedPeak = advice.AnnouncedPeak
const AtPeakOption = advice.AtPeakOption
const Balanced = advice.Balanced

var CannotTell = advice.CannotTell

type Cause = advice.Cause

const CauseAccountQuota = advice.CauseAccountQuota
const CauseCapacity = advice.CauseCapacity
const CauseConnection = advice.CauseConnection
const CauseHotKeyOrBurst = advice.CauseHotKeyOrBurst
const CauseIndex = advice.CauseIndex
const CauseOnDemandMax = advice.CauseOnDemandMax
const CausePartition = advice.CausePartition
const CauseSuddenRise = advice.CauseSuddenRise
const CauseTableQuota = advice.CauseTableQuota
const Cautious = advice.Cautious
const Change = advice.Change

type Chart = advice.Chart
type Confidence = advice.Confidence
type Costs = advice.Costs

const CurrentOption = advice.CurrentOption
const DaysForOneYear = advice.DaysForOneYear
const DaysForThreeYears = advice.DaysForThreeYears
const EarlierPeak = advice.EarlierPeak

type Episode = advice.Episode
type Evidence = advice.Evidence

const Fail = advice.Fail

type FailedStress = advice.FailedStress
type Finding = advice.Finding

const ForPinnedMode = advice.ForPinnedMode
const ForSafety = advice.ForSafety
const ForSaving = advice.ForSaving
const High = advice.High

type History = advice.History

const HoursPerMonth = advice.HoursPerMonth

type Incident = advice.Incident

const Info = advice.Info
const Keep = advice.Keep

type Kind = advice.Kind

const KindData = advice.KindData
const KindFailover = advice.KindFailover
const KindHeadroom = advice.KindHeadroom
const KindHotKey = advice.KindHotKey
const KindIdle = advice.KindIdle
const KindModeSwitch = advice.KindModeSwitch
const KindPeak = advice.KindPeak
const KindPrewarm = advice.KindPrewarm
const KindQuota = advice.KindQuota
const KindScaling = advice.KindScaling
const KindSchedule = advice.KindSchedule
const KindTableClass = advice.KindTableClass
const KindThrottling = advice.KindThrottling
const KindTrend = advice.KindTrend
const Low = advice.Low
const Medium = advice.Medium

type Motive = advice.Motive

const NotKnown = advice.NotKnown
const Notice = advice.Notice
const OnDemandOption = advice.OnDemandOption

type Option = advice.Option
type OptionName = advice.OptionName
type OutsideKind = advice.OutsideKind
type OutsidePeak = advice.OutsidePeak
type PartStats = advice.PartStats

const Pass = advice.Pass

type Payoff = advice.Payoff

const PeakLead = advice.PeakLead

type Plot = advice.Plot
type Posture = advice.Posture
type PrewarmPlan = advice.PrewarmPlan
type PriceSource = advice.PriceSource

const ProjectedPeak = advice.ProjectedPeak

type ProposedCosts = advice.ProposedCosts

const ProvisionedOption = advice.ProvisionedOption

type RampStep = advice.RampStep
type Readiness = advice.Readiness
type Realised = advice.Realised
type Recommendation = advice.Recommendation
type RefusedShares = advice.RefusedShares
type Remark = advice.Remark
type ReplayCheck = advice.ReplayCheck
type Result = advice.Result
type Review = advice.Review

const Risk = advice.Risk

type Severity = advice.Severity
type Shares = advice.Shares
type Snooze = advice.Snooze
type Summary = advice.Summary
type ThrottlingSince = advice.ThrottlingSince
type Trace = advice.Trace

var TraceOfCounts = advice.TraceOfCounts
var TraceOfRates = advice.TraceOfRates

type Tradeoff = advice.Tradeoff

const Unknown = advice.Unknown
const UnscheduledOption = advice.UnscheduledOption

type Usage = advice.Usage

const UsualOption = advice.UsualOption

type Verdict = advice.Verdict

const Warn = advice.Warn

type Way = advice.Way
type Window = advice.Window

const WithdrawnOption = advice.WithdrawnOption
