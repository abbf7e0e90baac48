unsigned sum(const unsigned char *bytes, int count);
extern const int answer;
