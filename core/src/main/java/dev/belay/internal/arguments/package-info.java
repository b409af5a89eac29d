/** Turns a call's JSON into validated Java values, a fingerprint and a stored form, and its result into JSON. Not API. */
@NullMarked
package dev.belay.internal.arguments;

import org.jspecify.annotations.NullMarked;
