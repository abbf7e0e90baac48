#define ANSWER (6 * 7)
	.section .rodata
	.globl answer
	.type answer, %object
	.balign 4
answer:	.long ANSWER
	.size answer, 4
	.section .note.GNU-stack, "", %progbits
