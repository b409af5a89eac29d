/**
 * Turns a call's JSON into validated Java values, a fingerprint and a stored form, and its result into JSON. Not API.
 *
 * <p>JSON is <i>clean</i> once each value has been checked against its type's shape and has one meaning. For example,
 * {@code "12"} sent for an {@code int} has become {@code 12}. Only clean JSON is bound, hashed or stored.
 */
@NullMarked
package dev.belay.internal.arguments;

import org.jspecify.annotations.NullMarked;
