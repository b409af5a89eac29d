/** An agent that takes an order in three steps, of three kinds, and undoes them if it cannot finish. */
@NullMarked
package dev.belay.samples.orders;

import org.jspecify.annotations.NullMarked;
