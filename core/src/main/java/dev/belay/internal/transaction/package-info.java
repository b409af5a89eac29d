/** Runs transactional tools in the application's database, and settles their doubts from one small table there. */
@NullMarked
package dev.belay.internal.transaction;

import org.jspecify.annotations.NullMarked;
