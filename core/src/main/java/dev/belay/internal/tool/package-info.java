/** The registered tools, and the checks on them that only start-up can make. Not API. */
@NullMarked
package dev.belay.internal.tool;

import org.jspecify.annotations.NullMarked;
