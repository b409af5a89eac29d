/** Programs written from the manual of release 0.1.0. Change one only for a break that CHANGELOG.md lists. */
package dev.belay.compatibility.programs;
