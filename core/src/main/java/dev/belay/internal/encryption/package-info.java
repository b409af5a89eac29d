/** Encrypts stored values with the application's cipher, and keys the hashes of calls. Not API. */
@NullMarked
package dev.belay.internal.encryption;

import org.jspecify.annotations.NullMarked;
