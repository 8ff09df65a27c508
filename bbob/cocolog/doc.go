// Package cocolog writes and reads the log files of COCO, so that our results
// load in its post-processor and published ones load in our reports.
//
// A [Recorder] follows one run in memory, and [Write] turns finished runs into
// a folder like those of COCO 2.8.1. [Read] also accepts the older formats of
// the public archive.
package cocolog
