// Everything that the page says, in English and in Chinese.

export const TEXTS = {
  // The frame
  search: ["Search documents and notes", "搜索文档和笔记"],
  newNote: ["New note", "新建笔记"],
  upload: ["Upload", "上传"],
  connect: ["Connect an agent", "接入智能体"],
  readOnly: ["Read only", "只读"],
  filters: ["Filters", "筛选"],
  workspace: ["Workspace", "工作区"],
  defaultLibrary: ["Default library", "默认文档库"],
  allWorkspaces: ["All workspaces", "全部工作区"],
  everything: ["Everything", "全部"],
  folders: ["Folders", "文件夹"],
  cancel: ["Cancel", "取消"],
  close: ["Close", "关闭"],
  previous: ["Previous", "上一页"],
  next: ["Next", "下一页"],
  range: ["{first}–{last} of {total}", "第 {first}–{last} 条，共 {total} 条"],
  justNow: ["just now", "刚刚"],
  failed: ["This cannot be shown", "无法显示"],
  retry: ["Try again", "重试"],
  home: ["Go to the start", "回到首页"],

  // Lists
  recentNotes: ["Recent notes", "最近的笔记"],
  allNotes: ["All {n} notes", "全部 {n} 条笔记"],
  noNotes: [
    "No notes yet. What your agents write will appear here.",
    "还没有笔记。智能体写下的内容会出现在这里。",
  ],
  allDocuments: ["All documents", "全部文档"],
  documents: ["{n} document|{n} documents", "{n} 篇文档"],
  noDocuments: ["No documents here", "这里没有文档"],
  noDocumentsHint: [
    "Markdown files in the server's folder appear here as soon as they are saved.",
    "服务器文件夹中的 Markdown 文件保存后会立即出现在这里。",
  ],
  matches: ["{n} match|{n} matches", "{n} 条结果"],
  noMatches: ["No document has all of these words", "没有文档同时包含这些词"],
  noMatchesHint: ["Try fewer or shorter words.", "试试更少或更短的关键词。"],
  searchEverywhere: ["Search everywhere", "在全部范围内搜索"],
  nearMatches: ["Near matches", "相近结果"],
  nearHint: ["These lack some of your words.", "这些文档缺少部分关键词。"],
  missing: ["Without", "不含"],
  keysHint: ["↑ ↓ to move, Enter to open", "↑ ↓ 选择，Enter 打开"],
  skipped: ["Skipped files", "已跳过的文件"],
  skippedHint: [
    "Search cannot find these files. Fix the cause, and they are indexed at once.",
    "这些文件无法被搜索到。排除原因后会立即编入索引。",
  ],
  skippedCut: ["The first {n} of {total} are listed.", "共 {total} 个，仅列出前 {n} 个。"],
  noSkipped: ["No file is skipped", "没有被跳过的文件"],
  deletedNotes: ["Deleted notes", "已删除的笔记"],
  deletedHint: ["A deleted note can be restored for 30 days.", "已删除的笔记可在 30 天内恢复。"],
  noDeleted: ["No deleted notes", "没有已删除的笔记"],
  oneWorkspace: ["Choose one workspace", "请选择一个工作区"],

  // A document
  outline: ["On this page", "本页目录"],
  source: ["Source", "源文本"],
  download: ["Download", "下载"],
  edit: ["Edit", "编辑"],
  history: ["History", "历史"],
  delete: ["Delete", "删除"],
  part: ["Part {part} of {parts}", "第 {part} 部分，共 {parts} 部分"],
  tooComplex: [
    "This text could not be formatted in time, so its source is shown.",
    "这段文本未能及时排版，因此显示源文本。",
  ],
  outsideImage: ["Outside image, not loaded", "外部图片，未加载"],
  missingImage: ["Image not found", "找不到图片"],
  oldVersion: ["You are reading the version of {when}.", "你正在阅读 {when} 的版本。"],
  suggestions: ["Did you mean one of these?", "你要找的是不是："],
  wasDeleted: ["This note was deleted.", "这条笔记已被删除。"],
  copy: ["Copy", "复制"],
  copied: ["Copied", "已复制"],
  copyByHand: ["Selected. Copy it with your keyboard.", "已选中，请用键盘复制。"],

  // Editing
  fileName: ["File name", "文件名"],
  noteText: ["Text of the note", "笔记内容"],
  placeholder: ["# A title\n\nWrite in Markdown.", "# 标题\n\n用 Markdown 书写。"],
  write: ["Write", "编写"],
  preview: ["Preview", "预览"],
  previewCut: [
    "The preview shows only the start of this long note.",
    "笔记较长，预览仅显示开头部分。",
  ],
  save: ["Save", "保存"],
  saved: ["Saved {name}", "已保存 {name}"],
  notEditable: [
    "Only .md notes directly in uploads/ can be edited here.",
    "这里只能编辑 uploads/ 下的 .md 笔记。",
  ],
  tooLongToEdit: [
    "A note over 2 MB is too long to edit here. Download it, change it and upload it again.",
    "超过 2 MB 的笔记无法在这里编辑。请下载修改后重新上传。",
  ],
  draft: ["Unsaved text:", "未保存的内容："],
  discard: ["Discard", "放弃修改"],
  discardTitle: ["Discard your changes?", "放弃你的修改？"],
  discardHint: ["What you typed has not been saved.", "你输入的内容尚未保存。"],
  keepEditing: ["Keep editing", "继续编辑"],
  stale: [
    "Someone changed this note while you were editing. Your text is safe below. Saving it would make these changes to their version:",
    "你编辑期间有人修改了这条笔记。你的内容仍在下方。保存后，对方的版本将发生以下变化：",
  ],
  gone: [
    "Someone deleted this note while you were editing. Your text is safe below.",
    "你编辑期间有人删除了这条笔记。你的内容仍在下方。",
  ],
  saveMine: ["Save my text anyway", "仍然保存我的内容"],
  saveCopy: ["Save as a copy", "另存为副本"],

  // History
  versions: ["Versions", "版本"],
  currentVersion: ["Current", "当前"],
  changesSince: ["Changes from the version before", "相对上一版本的改动"],
  oldestVersion: ["The oldest version kept", "保留的最早版本"],
  read: ["Read", "阅读"],
  backToNote: ["Back to the note", "返回笔记"],
  restore: ["Restore", "恢复"],
  restored: ["Restored {name}", "已恢复 {name}"],
  noChanges: ["No line differs.", "没有不同的行。"],
  diffCut: ["There are more changes than are shown here.", "改动过多，这里只显示了一部分。"],
  noDiff: ["These versions could not be compared in time.", "未能及时比较这两个版本。"],
  deleteTitle: ["Delete {name}?", "删除 {name}？"],
  deleted: ["Deleted {name}", "已删除 {name}"],
  undo: ["Undo", "撤销"],
  erase: ["Erase", "彻底删除"],
  eraseTitle: ["Erase {name} for good?", "彻底删除 {name}？"],
  eraseHint: [
    "The note and all its versions are erased. This cannot be undone.",
    "笔记及其全部历史版本将被清除，且无法恢复。",
  ],
  erased: ["Erased {name}", "已彻底删除 {name}"],

  // Uploading
  drop: ["Drop Markdown files to add them as notes", "松开即可将 Markdown 文件添加为笔记"],
  whichWorkspace: ["Which workspace is this for?", "要写入哪个工作区？"],
  continue: ["Continue", "继续"],
  clashTitle: ["{name} exists already", "{name} 已存在"],
  clashHint: [
    "If you replace it, the old text stays in its history for 30 days.",
    "替换后，原内容会在历史中保留 30 天。",
  ],
  forAll: ["Do the same for the other files", "对其余文件执行相同操作"],
  skip: ["Skip", "跳过"],
  keepBoth: ["Keep both", "两者都保留"],
  replace: ["Replace", "替换"],
  uploaded: ["Uploaded {n} file|Uploaded {n} files", "已上传 {n} 个文件"],
  uploadedSome: ["Uploaded {n} of {total}", "已上传 {n} 个，共 {total} 个"],
  open: ["Open", "打开"],

  // Connecting
  connectHint: [
    "Run this on the machine where your agents are. It finds them, tests the connection and adds docs-search to each.",
    "在智能体所在的机器上运行以下命令。它会找到已安装的智能体，测试连接，并为每一个添加 docs-search。",
  ],
  connectSecret: [
    "It asks for your token or password, and keeps it in a private file.",
    "命令会询问你的令牌或密码，并将其保存在私有文件中。",
  ],
  connectLocal: [
    "This address works only on the server's own machine.",
    "此地址仅在服务器本机可用。",
  ],
  connectInstall: [
    "No such command? Run this in a clone of the docs-search repository:",
    "找不到该命令？请在 docs-search 仓库的克隆目录中运行：",
  ],

  // Failures, by the server's code. Other codes show the server's own words.
  "error.unreachable": [
    "The server does not answer. Check that it is running, and your connection.",
    "服务器没有响应。请检查服务是否在运行以及网络连接。",
  ],
  "error.not_json": [
    "Something other than docs-search answered (HTTP {status}). Check the reverse proxy.",
    "应答并非来自 docs-search（HTTP {status}）。请检查反向代理。",
  ],
  "error.unauthorized": [
    "Your token or password is no longer accepted. Reload the page to sign in.",
    "令牌或密码已失效。请刷新页面重新登录。",
  ],
  "error.read_only": ["You can read here, but not write.", "你只有读取权限。"],
  "error.forbidden_workspace": [
    "Your token does not cover this workspace.",
    "你的令牌无权访问此工作区。",
  ],
  "error.not_found": ["There is no such document or version.", "文档或版本不存在。"],
  "error.exists": ["A note has that name already. Choose another.", "已有同名笔记，请换一个名称。"],
  "error.stale_rev": [
    "Someone has changed this note meanwhile, so nothing was done. Look at it again first.",
    "这条笔记刚被他人修改，操作未执行。请先重新查看。",
  ],
  "error.empty_body": ["A note cannot be empty.", "笔记不能为空。"],
  "error.not_markdown": [
    "Only files that end in .md can be uploaded.",
    "只能上传以 .md 结尾的文件。",
  ],
  "error.not_utf8": ["The file is not UTF-8 text.", "文件不是 UTF-8 文本。"],
  "error.too_large": [
    "That is too large. A note holds at most 10 MB.",
    "内容过大。笔记最大为 10 MB。",
  ],
  "error.query_too_long": [
    "A search holds at most 2,000 characters.",
    "搜索内容最多 2,000 个字符。",
  ],
  "error.disk_full": ["The server's disk is full.", "服务器磁盘已满。"],
};
