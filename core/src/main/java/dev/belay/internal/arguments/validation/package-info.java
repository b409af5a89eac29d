/** Checks Jakarta constraints, and refuses at start-up those that the validator would miss. Not API. */
@NullMarked
package dev.belay.internal.arguments.validation;

import org.jspecify.annotations.NullMarked;
