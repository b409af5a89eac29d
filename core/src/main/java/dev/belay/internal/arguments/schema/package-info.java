/** Builds a tool's shapes at start-up, from its JSON Schema and Jackson's view of its types. Not API. */
@NullMarked
package dev.belay.internal.arguments.schema;

import org.jspecify.annotations.NullMarked;
