/** Each side effect's versions across an application's releases, and the check that no edit hides an operation. Not API. */
@NullMarked
package dev.belay.internal.release;

import org.jspecify.annotations.NullMarked;
