// Package planner finds the cheapest way to run a fleet of GPU models that meets
// the bounds of each, from load tests, boot records, prices and demand.
package planner
