// Package acceptance holds only tests, of the repository as a user meets it: its
// manual, its commands, its lint rules, and the module as a dependency.
package acceptance
