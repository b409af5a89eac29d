/** How Jackson is set up: exact numbers, masking, and the refusal of what only Jackson 3 would honour. Not API. */
@NullMarked
package dev.belay.internal.arguments.json;

import org.jspecify.annotations.NullMarked;
