/** Keeps the workers' copies of admission's state in step through PostgreSQL. It knows no rule of admission. Not API. */
@NullMarked
package dev.belay.internal.admission.sharing;

import org.jspecify.annotations.NullMarked;
