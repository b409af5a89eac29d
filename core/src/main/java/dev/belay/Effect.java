package dev.belay;

/** What is known to have happened in the world. No release will add a constant, so a switch needs no default. */
public enum Effect {
    /** A read: there was nothing to apply. */
    NONE,
    /** It certainly did not happen. */
    NOT_APPLIED,
    /** It certainly happened. */
    APPLIED,
    /** It may have happened, or may yet. */
    UNKNOWN
}
