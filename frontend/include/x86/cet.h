/* Lets an assembly file follow -fcf-protection: it starts each function with _CET_ENDBR, and is marked as protected. */
#ifndef __CET_H
#define __CET_H
#ifdef __ASSEMBLER__

#if defined(__CET__) && __CET__ & 1
#define _CET_ENDBR endbr64
#else
#define _CET_ENDBR
#endif

#ifdef __CET__
/* One note, NT_GNU_PROPERTY_TYPE_0, with one property, GNU_PROPERTY_X86_FEATURE_1_AND. */
	.pushsection .note.gnu.property, "a", @note
	.p2align 3
	.long 4, 16, 5
	.asciz "GNU"
	.long 0xc0000002, 4, __CET__, 0
	.popsection
#endif

#endif
#endif
